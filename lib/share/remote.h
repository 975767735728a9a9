#ifndef TIA_SHARE_REMOTE_H
#define TIA_SHARE_REMOTE_H

#include "inputs/project.h"

/* Any git remote as the store of maps and coverage. `remote` is a name, a URL or a directory. */

/* tia.remote, or "origin". */
const char *tia_remote_default(const TiaProject *project);

/* Merges the remote's notes into the local ones. Sets *changed to how many were new or better. */
gboolean tia_remote_fetch(TiaProject *project, const char *remote, guint *changed, GError **error);
/* The same for the maps of the project's profile alone. A failure is only a notice. */
void tia_remote_consult(TiaProject *project, const char *remote);

/* Merges the local notes into the remote's. Sets *moved to how many of its refs moved. */
gboolean tia_remote_push(TiaProject *project, const char *remote, guint *moved, GError **error);

/* Makes every `git fetch` from a named remote bring the notes along, or stops all from doing so. */
gboolean tia_remote_follow(TiaProject *project, const char *remote, GError **error);
void tia_remote_unfollow(const TiaRepo *repo);
/* Merges what such fetches have brought. Costs nothing unless a remote is followed. */
void tia_remote_absorb(TiaProject *project);

#endif
