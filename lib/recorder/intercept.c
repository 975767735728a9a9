#include "recorder/intercept.h"

#include "recorder/attach.h"
#include "recorder/children.h"
#include "recorder/start.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static bool has_started;

TiaGuard tia_intercept(void)
{
	if (has_started ? !tia_self.role : !environ)
		return (TiaGuard){.error = errno};
	TiaGuard guard = tia_enter_in_any_role();
	if (!guard.is_held)
		return guard;
	/* The constructor of another library can come before this one's. */
	if (!has_started) {
		has_started = true;
		tia_start();
	}
	if (tia_self.role)
		tia_attach_if_ready();
	else
		tia_leave(&guard);
	return guard;
}

/* The lock is held across a fork, so that the child gets the recorder's state in one piece. */
static _Thread_local struct {
	TiaGuard guard;
	TiaBirth birth;
} forking __attribute__((tls_model("initial-exec")));

static void before_fork(void)
{
	forking.guard = tia_intercept();
	forking.birth = forking.guard.is_held ? tia_fork_plan() : (TiaBirth){0};
}

static void in_parent(void)
{
	/* That of a fork that has failed. */
	forking.guard.error = errno;
	tia_leave(&forking.guard);
}

static void in_child(void)
{
	if (forking.guard.is_held) {
		tia_fork_become(&forking.birth);
		tia_run_add_process(getpid(), forking.birth.family);
	}
	tia_leave(&forking.guard);
}

/* The next test can begin before the child has had a turn to add itself. */
TIA_INTERPOSE(pid_t, fork, void)
{
	pid_t pid = TIA_REAL(fork)();
	if (pid)
		TIA_INTERCEPT () {
			if (pid > 0)
				tia_run_add_process(pid, forking.birth.family);
			else
				tia_child_failed(&forking.birth);
		}
	return pid;
}

__attribute__((constructor)) static void on_load(void)
{
	TiaGuard guard = tia_intercept();
	bool is_observed = guard.is_held;
	tia_leave(&guard);
	if (!is_observed)
		return;
	pthread_atfork(before_fork, in_parent, in_child);
	tia_start_program();
}
