#include "recorder/plugin.h"

#include "recorder/callers.h"
#include "recorder/events.h"
#include "recorder/guard.h"
#include "recorder/module.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <limits.h>
#include <pthread.h>

#define HEADROOM 50
#define THREAD_INTS 32

TiaPlugin tia_plugin;

/* Where a thread's state counts the calls that it may still make, from 3.11 on. */
static int remaining = -1;

static void find_remaining(void)
{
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

static int tell(PyObject *function, PyObject *arguments)
{
	TIA_OWNED result = tia_plugin_call(function, arguments);
	return result ? 0 : -1;
}

static PyObject *last_of(PyObject *arguments)
{
	ssize_t count = py.PyTuple_Size(arguments);
	return count > 0 ? py.PyTuple_GetItem(arguments, count - 1) : py._Py_NoneStruct;
}

int tia_plugin_audit(const char *event, PyObject *arguments)
{
	if (!tia_plugin.on_exec)
		return 0;
	if (tia_equal(event, "exec") && last_of(arguments)->type == py.PyCode_Type)
		return tell(tia_plugin.on_exec, tia_share(arguments));
	/* A decorator may give a function an altered copy of its code. */
	if ((tia_equal(event, "function.__new__") || tia_equal(event, "object.__setattr__")) &&
	    last_of(arguments)->type == py.PyCode_Type && !tia_watch_of(last_of(arguments)))
		return tell(tia_plugin.on_new_code, py.Py_BuildValue("(O)", last_of(arguments)));
	if (tia_equal(event, "import") && py.PyTuple_Size(arguments) > 1 &&
	    py.PyTuple_GetItem(arguments, 1) != py._Py_NoneStruct)
		return tell(tia_plugin.on_extension, py.PyTuple_GetSlice(arguments, 0, 2));
	return 0;
}

/* The start of a built-in function. */
typedef struct {
	PyObject base;
	const PyMethodDef *definition;
	PyObject *self;
} Builtin;

static PyObject *real_import;

/* Whether an import can be of the project's modules. */
static bool is_of_project(PyObject *name, PyObject *globals, int level)
{
	PyObject *start = name;
	if (level)
		start = globals->type == py.PyDict_Type
				? py.PyDict_GetItemString(globals, "__package__")
				: NULL;
	const char *text = tia_utf8(start);
	TIA_OWNED top =
		text ? py.PyUnicode_FromStringAndSize(text, (ssize_t)strcspn(text, ".")) : NULL;
	int is_known = top ? py.PySet_Contains(tia_plugin.packages, top) : 0;
	py.PyErr_Clear();
	return is_known > 0;
}

static void tell_failure(ssize_t mark)
{
	PyObject *type, *error, *traceback;
	py.PyErr_Fetch(&type, &error, &traceback);
	py.PyErr_NormalizeException(&type, &error, &traceback);
	if (tell(tia_plugin.on_failed_import, py.Py_BuildValue("On", error, mark)) == 0) {
		py.PyErr_Restore(type, error, traceback);
		return;
	}
	py.Py_DecRef(type);
	py.Py_DecRef(error);
	py.Py_DecRef(traceback);
}

static PyObject *import(PyObject *builtins, PyObject *arguments, PyObject *keywords)
{
	static char *names[] = {"name", "globals", "locals", "fromlist", "level", NULL};
	(void)builtins;
	ssize_t mark = py.PyList_Size(tia_plugin.started);
	TIA_OWNED module = py.PyObject_Call(real_import, arguments, keywords);
	if (!module) {
		tell_failure(mark);
		return NULL;
	}
	PyObject *name, *globals = py._Py_NoneStruct, *locals, *wanted = py._Py_NoneStruct;
	int level = 0;
	if (!py.PyArg_ParseTupleAndKeywords(arguments, keywords, "O|OOOi", names, &name, &globals,
					    &locals, &wanted, &level))
		return NULL;
	if (is_of_project(name, globals, level) &&
	    tell(tia_plugin.on_import,
		 py.Py_BuildValue("OOOin", name, globals, wanted, level, mark)) < 0)
		return NULL;
	return tia_share(module);
}

/*
 * An import of a module that is loaded already raises no event. The statement calls __import__ only
 * if that is not the original, so this puts a built-in function of the same looks in its place.
 */
static bool watch_imports(PyObject *builtins)
{
	static PyMethodDef twin = TIA_METHOD("__import__", import, METH_VARARGS | METH_KEYWORDS);
	real_import = tia_attribute(builtins, "__import__");
	if (real_import && real_import->type == py.PyCFunction_Type)
		twin.doc = ((Builtin *)real_import)->definition->doc;
	TIA_OWNED name = tia_attribute(builtins, "__name__");
	TIA_OWNED function =
		real_import && name ? py.PyCFunction_NewEx(&twin, builtins, name) : NULL;
	return function && py.PyObject_SetAttrString(builtins, "__import__", function) == 0;
}

static const PyMethodDef *real_dir;

/* A library that lists an object's members can reach them without spelling their names. */
static int before_dir(PyObject *object)
{
	TiaOwner owner = TIA_BY_TOOL;
	TIA_OBSERVE_QUICKLY ()
		owner = tia_caller(0).owner;
	return owner == TIA_BY_AGENT || owner == TIA_BY_LIBRARY
		       ? tell(tia_plugin.on_dir, py.Py_BuildValue("(O)", object))
		       : 0;
}

static PyObject *dir_of_tuple(PyObject *builtins, PyObject *arguments)
{
	if (py.PyTuple_Size(arguments) == 1 && before_dir(last_of(arguments)) < 0)
		return NULL;
	return ((__typeof__(&dir_of_tuple))real_dir->function)(builtins, arguments);
}

static PyObject *dir_of_array(PyObject *builtins, PyObject *const *arguments, ssize_t count)
{
	if (count == 1 && before_dir(*arguments) < 0)
		return NULL;
	return ((__typeof__(&dir_of_array))real_dir->function)(builtins, arguments, count);
}

/* The function stays the same object, and only takes another way to its C code. */
static bool watch_dir(PyObject *builtins)
{
	static PyMethodDef detour;
	TIA_OWNED function = tia_attribute(builtins, "dir");
	if (!function || function->type != py.PyCFunction_Type)
		return false;
	real_dir = ((Builtin *)function)->definition;
	if (real_dir->flags != METH_VARARGS && real_dir->flags != METH_FASTCALL)
		return false;
	detour = *real_dir;
	detour.function = detour.flags == METH_VARARGS ? (void (*)(void))dir_of_tuple
						       : (void (*)(void))dir_of_array;
	((Builtin *)function)->definition = &detour;
	return true;
}

TIA_FUNCTION(connect_plugin)
{
	TiaPlugin plugin;
	bool is_whole = true;
#define TAKE_MEMBER(name)                                                                          \
	is_whole &= !!(plugin.name = tia_share(py.PyDict_GetItemString(given, #name)));
	TIA_PLUGIN_MEMBERS(TAKE_MEMBER)
	if (py.minor > 10)
		find_remaining();
	PyObject *builtins = py.PyDict_GetItemString(py.PyImport_GetModuleDict(), "builtins");
	is_whole = is_whole && tia_codes_start() && tia_events_start();
	if (is_whole)
		tia_plugin = plugin;
	if (!is_whole || !watch_imports(builtins) || !watch_dir(builtins))
		tia_self.run->has_gap = true;
	py.PyErr_Clear();
	return py.Py_BuildValue("i", is_whole);
}

TIA_PROCEDURE(is_watching)
{
	return py.Py_BuildValue("i", !tia_plugin.on_exec || tia_events_check());
}

const PyMethodDef tia_plugin_methods[] = {
	TIA_METHOD("connect", connect_plugin, METH_O),
	TIA_METHOD("is_watching", is_watching, METH_NOARGS),
	{0},
};
