#ifndef TIA_RUN_HOOK_INSTALL_H
#define TIA_RUN_HOOK_INSTALL_H

#include "git/repo.h"

/* Where git looks for this work tree's hooks. */
char *tia_hooks_dir(const TiaRepo *repo, GError **error);

/*
 * A hook that is there already stays as NAME.before-tia, and runs first. If a manager of hooks has
 * moved git tia's and runs it, it is renewed where it is.
 */
gboolean tia_hooks_install(const TiaRepo *repo, const char *dir, GError **error);
/* Puts those hooks back. Adds to *removed how many of git tia's there were. */
gboolean tia_hooks_uninstall(const TiaRepo *repo, const char *dir, guint *removed, GError **error);

/*
 * Checks that the user's earlier hook, NAME.before-tia, still runs. Warns if nothing runs it any
 * more. If a script of git tia's has just missed it after being moved, this mends the script and
 * fails.
 */
gboolean tia_hooks_check_kept(const TiaRepo *repo, const char *name, GError **error);

/* The names of git tia's hooks that are in place. */
GStrv tia_hooks_installed(const TiaRepo *repo);

#endif
