#ifndef TIA_STORE_SAVE_H
#define TIA_STORE_SAVE_H

#include "inputs/snapshot.h"

/*
 * Keeps a map locally, and writes it sealed to the note of `commit`. The map and `snapshot` must be
 * of that commit's files. A note that agrees with the map is merged with it, and most others are
 * replaced.
 */
gboolean tia_save_as_note(TiaSnapshot *snapshot, const TiaMap *map, const char *commit,
			  GError **error);

/* Keeps a map among the recent local ones. `head` is the commit that is checked out. */
void tia_save_locally(TiaProject *project, const TiaMap *map, const char *head);

/*
 * Stores the map of a work tree: locally, and as the note of `head` unless a tracked file differs
 * from that. Returns whether there is now such a note; a failure to write it is a notice.
 */
gboolean tia_save(TiaSnapshot *snapshot, const TiaMap *map, const char *head);

#endif
