#ifndef TIA_SELECT_ACTIONS_H
#define TIA_SELECT_ACTIONS_H

#include "map/map.h"
#include "select/inputs.h"
#include "select/settings.h"

/*
 * Sets TIA_UNIT_ACTS and TIA_UNIT_ACTS_UNSEEN in a map that was recorded with `inputs`. `compiled`
 * has the top-level names of the libraries that have loaded C code.
 */
void tia_actions_flag(TiaMap *map, TiaInputs *inputs, const TiaSettings *settings,
		      GHashTable *compiled);

#endif
