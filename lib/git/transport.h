#ifndef TIA_GIT_TRANSPORT_H
#define TIA_GIT_TRANSPORT_H

#include "git/repo.h"

/* Moves refs with git's own transport and credentials. No hook runs, and no branch or tag moves. */

/*
 * What git has to be given for a remote's name, a URL or a directory as the user typed it. With
 * `creates`, a directory that is missing or empty becomes a bare repository.
 */
char *tia_transport_resolve(const TiaRepo *repo, const char *typed, gboolean creates,
			    GError **error);

/* Where pushes to `remote` end up, in a form to fetch from. */
char *tia_transport_destination(const TiaRepo *repo, const char *remote);

gboolean tia_transport_fetch(const TiaRepo *repo, const char *remote, const char *const *refspecs,
			     GError **error);

/*
 * Pushes `refs`. With `seen`, each replaces the remote's ref as long as that is as `seen` has it;
 * without, each has to be a fast-forward. Adds to *moved how many of the remote's refs moved.
 */
gboolean tia_transport_push(const TiaRepo *repo, const char *remote, GTree *refs, GTree *seen,
			    guint *moved, GError **error);

/* An empty listing of refs: name -> commit. */
GTree *tia_refs_new(void);
/* The refs below these prefixes, each of which ends in "/". */
GTree *tia_refs_list(const TiaRepo *repo, const char *const *prefixes, GError **error);
void tia_refs_delete(const TiaRepo *repo, GTree *refs);
/* One line for each, so that two listings can be compared. */
char *tia_refs_describe(GTree *refs);

#endif
