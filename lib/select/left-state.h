#ifndef TIA_SELECT_LEFT_STATE_H
#define TIA_SELECT_LEFT_STATE_H

#include "map/map.h"

/* Key -> TiaFact of `recorded`: what its tests left changed, and those of `map` left alone. */
GHashTable *tia_find_new_left_state(const TiaMap *map, const TiaMap *recorded);

#endif
