#ifndef TIA_SHARE_PRUNE_H
#define TIA_SHARE_PRUNE_H

#include "inputs/project.h"

#define TIA_DEFAULT_KEEP "100"

/* How many notes to keep: the value of --keep (may be NULL), else tia.keep. */
gboolean tia_prune_limit(const TiaProject *project, const char *typed, guint *keep, GError **error);

typedef struct {
	guint kept;
	guint dropped;
} TiaPruned;

/*
 * Leaves each notes ref with at most `keep` notes: the one that applies to HEAD, then the latest.
 * A fetch does not bring the others back, and a push takes them from the remote.
 */
gboolean tia_prune_notes(TiaProject *project, guint keep, gboolean is_dry, TiaPruned *pruned,
			 GError **error);

/*
 * Drops the cached outlines of files that are not in the work tree, old history and abandoned
 * temporary files.
 */
void tia_prune_database(TiaProject *project);

#endif
