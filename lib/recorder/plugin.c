#include "recorder/plugin.h"

#include "recorder/callers.h"
#include "recorder/events.h"
#include "recorder/files.h"
#include "recorder/guard.h"
#include "recorder/lookups.h"
#include "recorder/module.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <limits.h>
#include <pthread.h>

#define HEADROOM 50
#define THREAD_INTS 32
#define INTERPRETER_WORDS 4096 /* each release's state is larger */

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

/* By these, an import can change more than its own process. */
static bool is_command(const char *event)
{
	return tia_equal(event, "os.system") || tia_equal(event, "socket.bind") ||
	       tia_equal(event, "socket.connect") || tia_equal(event, "subprocess.Popen");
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
	if (tia_is_in_body() && is_command(event))
		return tell(tia_plugin.on_command, py.Py_BuildValue("sO", event, arguments));
	return 0;
}

static PyObject *real_import;

bool tia_plugin_owns(const char *module)
{
	TIA_OWNED top =
		module ? py.PyUnicode_FromStringAndSize(module, (ssize_t)strcspn(module, "."))
		       : NULL;
	int is_known = top ? py.PySet_Contains(tia_plugin.packages, top) : 0;
	py.PyErr_Clear();
	return is_known > 0;
}

/* Whether an import can be of the project's modules. */
static bool is_of_project(PyObject *name, PyObject *globals, int level)
{
	PyObject *start = name;
	if (level)
		start = globals->type == py.PyDict_Type
				? py.PyDict_GetItemString(globals, "__package__")
				: NULL;
	return tia_plugin_owns(tia_utf8(start));
}

/* A function that imports a library can use its constants and its C code, and no start shows that.
 */
static void see_library(const char *module)
{
	char package[NAME_MAX];
	if (!module || !tia_copy(package, sizeof package, module))
		return;
	package[strcspn(package, ".")] = '\0';
	TIA_OBSERVE_QUICKLY () {
		TiaCaller caller = tia_caller(0);
		/* What a module imports for itself becomes one of its slots. */
		bool is_for_itself = tia_is_in_body() || caller.marks & TIA_MARK_IMPORTING ||
				     (caller.owner != TIA_BY_PROJECT && !tia_files_is_testing());
		if (caller.owner != TIA_BY_TOOL && (tia_is_child() || !is_for_itself))
			tia_see("ran", package, TIA_REACH_OWN);
	}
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
	if (!is_of_project(name, globals, level)) {
		see_library(level ? NULL : tia_utf8(name));
		return tia_share(module);
	}
	return tell(tia_plugin.on_import, py.Py_BuildValue("OOOi", name, globals, wanted, level)) <
			       0
		       ? NULL
		       : tia_share(module);
}

/*
 * An import of a module that is loaded already raises no event, and the statement calls __import__
 * only if that is not the function that the interpreter remembers. So it is made to remember a
 * copy.
 */
static bool watch_imports(PyObject *builtins)
{
	static PyMethodDef detour;
	TIA_OWNED function = tia_attribute(builtins, "__import__");
	PyObject **words = py.PyInterpreterState_Get();
	size_t place = 0;
	while (place < INTERPRETER_WORDS && words[place] != function)
		place++;
	/* If a hook has taken its place already, this one goes before that. */
	bool is_original =
		function && function->type == py.PyCFunction_Type && place < INTERPRETER_WORDS;
	detour = (PyMethodDef)TIA_METHOD("__import__", import, METH_VARARGS | METH_KEYWORDS);
	if (!is_original) {
		real_import = tia_share(function);
		TIA_OWNED twin = function ? py.PyCFunction_NewEx(&detour, builtins, NULL) : NULL;
		return twin && py.PyObject_SetAttrString(builtins, "__import__", twin) == 0;
	}
	PyCFunctionObject *original = (PyCFunctionObject *)function;
	real_import = py.PyCFunction_NewEx(original->definition, builtins, NULL);
	TIA_OWNED model = real_import ? py.PyCFunction_NewEx(&detour, builtins, NULL) : NULL;
	if (!model)
		return false;
	detour.doc = original->definition->doc;
	original->definition = &detour;
	original->vectorcall = ((PyCFunctionObject *)model)->vectorcall;
	words[place] = tia_share(real_import);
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
	if (!is_whole || !watch_imports(builtins) || !tia_lookups_start(builtins))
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
