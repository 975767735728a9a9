#ifndef TIA_SELECT_ADVANCE_H
#define TIA_SELECT_ADVANCE_H

#include "select/affected.h"

/*
 * The map of the inputs: what still holds is carried over, and the affected tests are pending.
 * `strict` is what would be affected without the settings that `excuse` names, or `affected` again.
 */
TiaMap *tia_advance_map(const TiaAffected *affected, const TiaAffected *strict, guint64 excuse);

#endif
