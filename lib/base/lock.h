#ifndef TIA_BASE_LOCK_H
#define TIA_BASE_LOCK_H

#include <glib.h>

/*
 * Locks a file, which is made if need be. Returns a descriptor that holds the lock until it is
 * closed or the process dies; -1 if the lock is not to be had.
 */
int tia_lock(const char *path, gboolean waits);

/* Whether a process holds the lock of that file. */
gboolean tia_lock_is_held(const char *path);

#endif
