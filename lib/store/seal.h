#ifndef TIA_STORE_SEAL_H
#define TIA_STORE_SEAL_H

#include "inputs/snapshot.h"
#include "map/map.h"

/*
 * A local map has everything in clear. In a note, what the commit does not show is sealed: a name
 * becomes a token, and a digest is keyed. git-tia-sharing(7) says what that leaves in clear.
 */

/* A copy that is fit to leave this machine. `commit` has the files that the map describes. */
TiaMap *tia_map_seal(const TiaMap *map, TiaSnapshot *commit);

/*
 * Takes a map, and returns it with whatever this clone's key shows to be as in `snapshot` in clear
 * again. What stays sealed equals nothing.
 */
TiaMap *tia_map_unseal(TiaMap *map, TiaSnapshot *snapshot);

/* Whether it has anything that is sealed under another key than this clone's. */
gboolean tia_map_needs_other_key(const TiaMap *map, TiaRepo *repo);

#endif
