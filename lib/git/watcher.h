#ifndef TIA_GIT_WATCHER_H
#define TIA_GIT_WATCHER_H

#include "git/repo.h"

/*
 * Tells which paths of the work tree were written, made, renamed or removed. It watches
 * directories, so a file that an editor replaces is still seen.
 */
typedef struct TiaWatcher TiaWatcher;

/* Borrows `repo`. It watches nothing before tia_watcher_scan(). Fails unless this is Linux. */
TiaWatcher *tia_watcher_new(const TiaRepo *repo, GError **error);
void tia_watcher_free(TiaWatcher *watcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaWatcher, tia_watcher_free)

/* Watches each directory that git does not ignore, as they are now. */
gboolean tia_watcher_scan(TiaWatcher *watcher, GError **error);
/* Watches one more, which is relative to the root, if it is there. */
gboolean tia_watcher_add(TiaWatcher *watcher, const char *dir, GError **error);

/*
 * Waits that long for something to happen, or without end if it is negative. Returns the paths,
 * relative to the root; none if the time ran out. That of a directory ends in "/", and "/" alone
 * says that anything may have changed.
 */
GPtrArray *tia_watcher_wait(TiaWatcher *watcher, int milliseconds);

#endif
