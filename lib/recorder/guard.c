#include "recorder/guard.h"

#include "recorder/run.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#define SPINS_BEFORE_SLEEP 100
#define SLEEP_MICROSECONDS 50

/* Unlike a mutex, it can be let go of after a fork, and in the child of a vfork. */
static atomic_flag lock = ATOMIC_FLAG_INIT;
/* The other models of thread-local storage call malloc(). */
static _Thread_local volatile bool is_inside __attribute__((tls_model("initial-exec")));

void tia_lock(void)
{
	is_inside = true;
	for (int spins = 0; atomic_flag_test_and_set_explicit(&lock, memory_order_acquire); spins++)
		if (spins < SPINS_BEFORE_SLEEP)
			sched_yield();
		else
			usleep(SLEEP_MICROSECONDS);
}

void tia_unlock(void)
{
	atomic_flag_clear_explicit(&lock, memory_order_release);
	is_inside = false;
}

TiaGuard tia_enter_in_any_role(void)
{
	TiaGuard guard = {.error = errno};
	if (is_inside)
		return guard;
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &guard.signals);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancellation);
	tia_lock();
	guard.is_held = true;
	return guard;
}

TiaGuard tia_enter(void)
{
	return tia_self.role ? tia_enter_in_any_role() : (TiaGuard){.error = errno};
}

TiaGuard tia_enter_quickly(void)
{
	TiaGuard guard;
	guard.error = errno;
	guard.is_held = guard.is_quick = !is_inside && tia_self.role;
	if (guard.is_held)
		tia_lock();
	return guard;
}

void tia_leave(TiaGuard *guard)
{
	if (!guard->is_held)
		return;
	guard->is_held = false;
	tia_unlock();
	if (!guard->is_quick) {
		pthread_setcancelstate(guard->cancellation, NULL);
		pthread_sigmask(SIG_SETMASK, &guard->signals, NULL);
	}
	errno = guard->error;
}

void *tia_next(const char *name, void *_Atomic *cache)
{
	if (!*cache) {
		int error = errno;
		*cache = dlsym(RTLD_NEXT, name);
		/* The program is not to find the message of a look-up that has failed. */
		if (!*cache)
			dlerror();
		errno = error;
	}
	return *cache;
}
