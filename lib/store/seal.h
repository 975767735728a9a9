#ifndef TIA_STORE_SEAL_H
#define TIA_STORE_SEAL_H

#include "inputs/snapshot.h"
#include "map/map.h"

/*
 * A local map has everything in clear. A note may be read by anyone who can read its commit, so it
 * is sealed: it gives away only what the commit shows, that is, what stands in the commit's files.
 * All else is private, such as untracked files and the values of variables. A private name becomes
 * a token and a private digest is hashed with the key; see git/key.h and git-tia-sharing(7). The
 * private-*.c files find out what is private.
 */

/* A copy that is fit to leave this machine. `commit` has the files that the map describes. */
TiaMap *tia_map_seal(const TiaMap *map, TiaSnapshot *commit);

/*
 * Takes a map from a note, and returns it unsealed as far as this clone's key can match it with
 * `snapshot`. What stays sealed counts as changed.
 */
TiaMap *tia_map_unseal(TiaMap *map, TiaSnapshot *snapshot);

/* Whether it has anything that is sealed under another key than this clone's. */
gboolean tia_map_needs_other_key(const TiaMap *map, TiaRepo *repo);

#endif
