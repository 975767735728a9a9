#ifndef TIA_RUN_STABILITY_H
#define TIA_RUN_STABILITY_H

#include "map/map.h"

/*
 * Marks as unstable the tests of `map` whose outcome or evidence is otherwise in `again`, a
 * recording of the same files, and unmarks the rest. Returns their ids, borrowed from `map`.
 */
GPtrArray *tia_mark_unstable(TiaMap *map, const TiaMap *again);

#endif
