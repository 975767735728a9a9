#ifndef TIA_STORE_PRIVATE_IDS_H
#define TIA_STORE_PRIVATE_IDS_H

#include "git/key.h"
#include "inputs/snapshot.h"
#include "map/map.h"

/* The ids of tests that hold text which the commit does not show. */

/* Sets TIA_TEST_UNSHOWN_ID in a map that was just recorded in `snapshot`, which is on `commit`. */
void tia_ids_flag(TiaMap *map, TiaSnapshot *snapshot, const TiaTree *commit);
/* Clears TIA_TEST_PRIVATE_ID where the test's file in `snapshot` spells the whole id. */
void tia_ids_unflag_spelled(TiaMap *map, TiaSnapshot *snapshot);

/*
 * Replaces the parameters of each such id with a token, or if need be all after its path. See
 * tia_map_draft().
 */
void tia_ids_hide(TiaMap *draft, const TiaKey *key);
/* Gives back the ids that `known` has in clear. */
void tia_ids_reveal(TiaMap *map, const TiaMap *known, TiaRepo *repo);

#endif
