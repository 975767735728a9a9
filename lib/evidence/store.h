#ifndef TIA_EVIDENCE_STORE_H
#define TIA_EVIDENCE_STORE_H

#include "evidence/evidence.h"

/*
 * Makes a map the note of `commit`, whose files it must describe. It adds to a note that agrees
 * with it, and replaces any other, unless a later release wrote that.
 */
gboolean tia_store_note(TiaProject *project, const TiaMap *map, const char *commit, GError **error);

/* The same, and keeps it locally too, with what a note must leave out. */
gboolean tia_store_commit(TiaProject *project, const TiaMap *map, const char *commit,
			  GError **error);

/* Keeps a map among the recent local ones. `head` is the commit that is checked out. */
void tia_store_locally(TiaProject *project, const TiaMap *map, const char *head);

/*
 * Stores the map of a work tree: locally, and as the note of `head` unless a tracked file differs
 * from that. Returns whether there is now such a note; a failure to write it is a notice.
 */
gboolean tia_store(TiaLive *live, const TiaMap *map, const char *head);

#endif
