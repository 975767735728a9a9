#ifndef TIA_RECORDER_GUARD_H
#define TIA_RECORDER_GUARD_H

/* The way in and out of the recorder. All of its state is behind this one lock. */

#include <signal.h>
#include <stdbool.h>

typedef struct {
	sigset_t signals;
	int error;
	int cancellation;
	bool is_held;
	bool is_quick; /* it has left signals and cancellation alone */
} TiaGuard;

/*
 * Holds nothing if the process is not observed, or if the recorder itself is calling. Otherwise the
 * thread is safe from signals and cancellation, and gets its errno back at the end.
 */
TiaGuard tia_enter(void);
/* Likewise, also in a process that has not yet found out whether it is observed. */
TiaGuard tia_enter_in_any_role(void);
void tia_leave(TiaGuard *guard);

/* Runs the statement that follows under the guard, if it can be held. */
#define TIA_OBSERVE()                                                                              \
	for (TiaGuard guard __attribute__((cleanup(tia_leave))) = tia_enter(); guard.is_held;      \
	     tia_leave(&guard))

/* Likewise for what Python calls, where no handler of a signal does more than set a flag. */
TiaGuard tia_enter_quickly(void);
#define TIA_OBSERVE_QUICKLY()                                                                      \
	for (TiaGuard guard __attribute__((cleanup(tia_leave))) = tia_enter_quickly();             \
	     guard.is_held; tia_leave(&guard))

/* The lock alone, for code that calls nothing of the C library that is watched. */
void tia_lock(void);
void tia_unlock(void);

/* The function that the C library has under that name, which `cache` keeps. */
void *tia_next(const char *name, void *_Atomic *cache);

/* Later, a look-up could wait for the loader's lock while it holds the recorder's. */
#define TIA_FIRST 101
#define TIA_EXPORT __attribute__((visibility("default")))

/*
 * Starts the definition of a function that takes the place of the C library's `name`, which is then
 * TIA_REAL(name). The C name differs, so that no header can rename the function or assume things of
 * its arguments.
 */
#define TIA_INTERPOSE(type, name, ...)                                                             \
	static void *_Atomic next_##name;                                                          \
	__attribute__((constructor(TIA_FIRST))) static void find_##name(void)                      \
	{                                                                                          \
		tia_next(#name, &next_##name);                                                     \
	}                                                                                          \
	TIA_EXPORT type tia_libc_##name(__VA_ARGS__) __asm__(#name);                               \
	type tia_libc_##name(__VA_ARGS__)
#define TIA_REAL(name) ((__typeof__(&tia_libc_##name))tia_next(#name, &next_##name))

#endif
