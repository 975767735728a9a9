#ifndef TIA_DRIFT_SYSCALLS_H
#define TIA_DRIFT_SYSCALLS_H

#include <glib.h>

/* Other processors have other system calls for the same things. */
#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__AARCH64EL__))
#define TIA_DRIFT_CAN_FILTER
#endif

/*
 * A seccomp program, as struct sock_filter values, that refuses what Landlock leaves open in any
 * of its versions. Unless Landlock scopes signals, that is every signal, even to one's own child.
 */
GArray *tia_drift_syscall_filter(gboolean has_scoped_signals);

#endif
