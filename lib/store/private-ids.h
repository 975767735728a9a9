#ifndef TIA_STORE_PRIVATE_IDS_H
#define TIA_STORE_PRIVATE_IDS_H

#include "git/key.h"
#include "inputs/snapshot.h"
#include "map/map.h"

/* The ids of tests that hold text which the commit does not show. */

/* Sets TIA_TEST_UNSHOWN_ID in a map that has just been recorded in `snapshot`, on top of `commit`.
 */
void tia_ids_flag(TiaMap *map, TiaSnapshot *snapshot, const TiaTree *commit);
/* Clears TIA_TEST_PRIVATE_ID where the test's file in `snapshot` spells the whole id. */
void tia_ids_unflag_spelled(TiaMap *map, TiaSnapshot *snapshot);

/* In a draft, puts a token in place of each such id's parameters, or of all after its path. */
void tia_ids_hide(TiaMap *draft, const TiaKey *key);
/* Gives back the ids that `known` has in clear. */
void tia_ids_reveal(TiaMap *map, const TiaMap *known, TiaRepo *repo);

#endif
