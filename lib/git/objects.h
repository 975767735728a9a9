#ifndef TIA_GIT_OBJECTS_H
#define TIA_GIT_OBJECTS_H

#include "git/repo.h"

/*
 * The object database, through libgit2. It is opened bare, with none of the repository's
 * configuration, because libgit2 refuses some that git accepts.
 */
struct git_repository *tia_objects_open(TiaRepo *repo, GError **error);

/* Sets `error` from libgit2's last failure, and returns FALSE. */
gboolean tia_objects_fail(GError **error, const char *doing);

/* The content of a blob. A partial clone fetches it if it must. */
GBytes *tia_objects_read_blob(TiaRepo *repo, const char *id, GError **error);

#endif
