#ifndef TIA_RUN_SAVES_H
#define TIA_RUN_SAVES_H

#include "git/repo.h"

/* Decides when `git tia watch` runs again: it tells the user's saves from what else is written. */
typedef struct TiaSaves TiaSaves;

/* Starts watching, so call it before the first run. Borrows `repo`. */
TiaSaves *tia_saves_new(const TiaRepo *repo, GError **error);
void tia_saves_free(TiaSaves *saves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSaves, tia_saves_free)

/*
 * For after a run. These return the paths that call for another, sorted: first those that were
 * saved while it went on, which may be none; then those of the next save, however long that takes.
 */
GPtrArray *tia_saves_during_run(TiaSaves *saves, GError **error);
GPtrArray *tia_saves_await(TiaSaves *saves, GError **error);

#endif
