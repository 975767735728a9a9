#ifndef TIA_RUN_HOOK_SCRIPT_H
#define TIA_RUN_HOOK_SCRIPT_H

#include "git/repo.h"

/* git tia's hook script: writing it, and finding it after a manager of hooks has moved it. */

#define TIA_KEPT_SUFFIX ".before-tia"

/* Writes the script for the hook `name` of the directory `dir` to `path`. */
gboolean tia_script_write(const TiaRepo *repo, const char *dir, const char *name, const char *path,
			  GError **error);
/* Whether other repositories may use this directory too. They may have no pytest suite. */
gboolean tia_script_is_shared(const TiaRepo *repo, const char *dir);

gboolean tia_script_is_own(const char *path);
/* Whether it is a script of 0.1.0, which loses the user's earlier hook if it is moved. */
gboolean tia_script_goes_by_path(const char *path);
gboolean tia_script_is_of_pre_commit(const char *path);

/* The paths of the scripts for `name` that have another name, in `dir` or one directory down. */
GPtrArray *tia_script_find_moved(const char *dir, const char *name);
/* The one of those that the hook which git starts is known to run, or NULL. */
char *tia_script_find_managed(const char *dir, const char *name);

#endif
