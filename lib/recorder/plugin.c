#include "recorder/plugin.h"

#include "recorder/guard.h"
#include "recorder/text.h"

#include <limits.h>
#include <pthread.h>

#define HEADROOM 50
#define THREAD_INTS 32

TiaPlugin tia_plugin;

/* Where a thread's state counts the calls that it may still make, from 3.11 on. */
static int remaining = -1;

void tia_plugin_prepare(void)
{
	if (py.minor <= 10)
		return;
	const int *thread = py.PyGILState_GetThisThreadState();
	int before[THREAD_INTS], limit = py.Py_GetRecursionLimit();
	memcpy(before, thread, sizeof before);
	py.Py_SetRecursionLimit(limit - 1);
	for (int i = 0; i < THREAD_INTS; i++)
		if (before[i] != limit && thread[i] + 1LL == before[i])
			remaining = i;
	py.Py_SetRecursionLimit(limit);
}

/* The start of a thread's state in 3.10, which has no functions for the following. */
typedef struct {
	void *previous, *next, *interpreter, *frame;
	int depth, depth_for_errors, stack_checks, tracing;
} OldThread;

/* `way` is 1 on the way into the plugin, and -1 on the way out. */
static void step_aside(void *thread, int way)
{
	if (py.minor == 10) {
		((OldThread *)thread)->depth -= way * HEADROOM;
		((OldThread *)thread)->tracing += way;
		return;
	}
	if (remaining >= 0 && py.Py_GetRecursionLimit() < INT_MAX / 2)
		((int *)thread)[remaining] += way * HEADROOM;
	(way > 0 ? py.enter_tracing : py.leave_tracing)(thread);
}

/* These have to reach faulthandler. */
static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
/* Until the tested code sets one, blocking signals is not worth two calls of the kernel. */
static _Atomic bool has_handlers;

TIA_INTERPOSE(int, sigaction, int number, const struct sigaction *action, struct sigaction *before)
{
	/* Python's own, for Ctrl-C, is set before the plugin starts. */
	bool counts = action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
		      (number != SIGINT || tia_plugin.on_exec);
	for (size_t i = 0; i < TIA_COUNT(faults); i++)
		counts = counts && number != faults[i];
	if (counts)
		has_handlers = true;
	return TIA_REAL(sigaction)(number, action, before);
}

static void block_signals(sigset_t *before)
{
	sigset_t later;
	sigfillset(&later);
	for (size_t i = 0; i < TIA_COUNT(faults); i++)
		sigdelset(&later, faults[i]);
	pthread_sigmask(SIG_BLOCK, &later, before);
}

PyObject *tia_plugin_call(PyObject *function, PyObject *arguments)
{
	TIA_OWNED owned = arguments;
	if (!owned)
		return NULL;
	/* While Python ends, it empties the plugin's modules. */
	if (!py.Py_IsInitialized())
		return tia_none();
	sigset_t before;
	bool is_blocking = has_handlers;
	if (is_blocking)
		block_signals(&before);
	void *thread = py.PyGILState_GetThisThreadState();
	/* One that has come already is handled as the tested code's own. */
	PyObject *result = NULL;
	if (py.PyErr_CheckSignals() == 0) {
		int was_collecting = py.PyGC_Disable();
		step_aside(thread, 1);
		result = py.PyObject_Call(function, owned, NULL);
		step_aside(thread, -1);
		if (was_collecting)
			py.PyGC_Enable();
	}
	if (is_blocking)
		pthread_sigmask(SIG_SETMASK, &before, NULL);
	return result;
}

int tia_plugin_tell(PyObject *function, PyObject *arguments)
{
	TIA_OWNED result = tia_plugin_call(function, arguments);
	return result ? 0 : -1;
}

bool tia_plugin_owns(const char *module)
{
	TIA_OWNED top =
		module ? py.PyUnicode_FromStringAndSize(module, (ssize_t)strcspn(module, "."))
		       : NULL;
	int is_known = top ? py.PySet_Contains(tia_plugin.packages, top) : 0;
	py.PyErr_Clear();
	return is_known > 0;
}
