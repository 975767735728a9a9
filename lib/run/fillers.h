#ifndef TIA_RUN_FILLERS_H
#define TIA_RUN_FILLERS_H

#include "base/json.h"
#include "inputs/snapshot.h"
#include "map/map.h"

/*
 * The functions that may fill a cache, for the recorder: path -> first line -> "wrapped" by one,
 * "shared" if it stores in a global or a class, or "own" if only in its object.
 */
json_t *tia_fillers_find(TiaSnapshot *snapshot);

/*
 * Flags the functions of a map that are put into a cache elsewhere, as in `fast = cache(slow)`.
 * `followed` has the indexes of the units whose wrappers the recorder has watched.
 */
void tia_fillers_flag(TiaSnapshot *snapshot, TiaMap *map, GHashTable *followed);

#endif
