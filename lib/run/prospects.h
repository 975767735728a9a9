#ifndef TIA_RUN_PROSPECTS_H
#define TIA_RUN_PROSPECTS_H

#include "inputs/snapshot.h"
#include "map/map.h"

/*
 * Which tests a commit is likely to select. Shards spread those first. They cannot go by the real
 * plan, which depends on each machine's variables and untracked files: a test would be lost
 * wherever two of them disagreed. This looks at nothing but the map and the commit.
 */

typedef enum {
	TIA_PROSPECT_UNLIKELY,
	TIA_PROSPECT_POSSIBLE, /* it uses a name that imports may now bind to something else */
	TIA_PROSPECT_LIKELY,   /* it ran or read something that has changed, or lacks a pass */
} TiaProspect;

/* One for each test of the map. `commit` is a snapshot of a commit. */
TiaProspect *tia_prospects_find(const TiaMap *map, TiaSnapshot *commit);

#endif
