#include "recorder/attach.h"

#include "recorder/audit.h"
#include "recorder/callers.h"
#include "recorder/guard.h"
#include "recorder/module.h"
#include "recorder/plugin.h"
#include "recorder/run.h"
#include "recorder/start.h"
#include "recorder/text.h"
#include "recorder/variables.h"

static bool is_attached, has_begun;
static _Thread_local bool folder_may_exist __attribute__((tls_model("initial-exec")));

bool tia_folder_may_exist(void)
{
	bool answer = folder_may_exist;
	folder_may_exist = false;
	return answer;
}

/* os.makedirs() and Path.mkdir() take `exist_ok`, and deal with the error themselves. */
static void before_mkdir(void)
{
	bool is_known = false;
	TIA_OBSERVE_QUICKLY ()
		is_known = tia_caller(0).marks & TIA_MARK_KIND_ONLY;
	TIA_OWNED choice = is_known ? tia_local(py.PyEval_GetFrame(), "exist_ok") : NULL;
	folder_may_exist = choice == py._Py_TrueStruct;
}

/* `native` is the recorder's module, or None. Returns whether that went well. */
static bool run_startup(PyObject *native)
{
	static const char source[] = "path = home + '/startup.py'\n"
				     "with open(path, 'rb') as file: text = file.read()\n"
				     "exec(compile(text, path, 'exec'))\n"
				     "start(native, prefix, home, bytecode, logs, awaits)\n";
	const TiaShared *run = tia_self.run;
	PyObject *(*decode)(const char *) = py.PyUnicode_DecodeFSDefault;
	TIA_OWNED globals = py.Py_BuildValue(
		"{sN sN sN sN sN si}", "home", decode(run->home), "logs", decode(tia_self.folder),
		"bytecode", decode(run->bytecode), "prefix", decode(run->prefix), "native", native,
		"awaits", tia_self.role == TIA_ROLE_LAUNCHER);
	TIA_OWNED result =
		globals ? py.PyRun_StringFlags(source, Py_file_input, globals, globals, NULL)
			: NULL;
	py.PyErr_Clear();
	return result;
}

static void start_child(bool is_readable)
{
	if (!run_startup(is_readable && tia_self.is_starting ? tia_module_new() : tia_none()))
		TIA_OBSERVE_QUICKLY ()
			tia_see_unfollowed("python");
	if (tia_self.is_starting)
		tia_start_as_foreign();
}

/* Python has set up its import path, and is about to run the user's first code. */
static bool is_beginning(const char *event, PyObject *arguments)
{
	const char *module =
		tia_equal(event, "import") ? tia_utf8(py.PyTuple_GetItem(arguments, 0)) : NULL;
	return (module && tia_equal(module, "sitecustomize")) || tia_after(event, "cpython.run_");
}

static void begin(void)
{
	has_begun = true;
	bool is_readable = tia_stack_learn();
	if (is_readable && tia_self.is_starting)
		tia_variables_watch();
	if (tia_is_child())
		start_child(is_readable);
	else
		run_startup(tia_none());
}

/* The plugin raises this event with a list, and finds the recorder's module in it. */
static int hand_over(PyObject *arguments)
{
	if (!tia_self.is_starting || tia_is_child() || !tia_stack_learn())
		return 0;
	PyObject *list = py.PyTuple_GetItem(arguments, 0);
	TIA_OWNED module = list ? tia_module_new() : NULL;
	return module ? py.PyList_Append(list, module) : -1;
}

static int on_event(const char *event, PyObject *arguments, void *data)
{
	(void)data;
	if (!tia_self.role)
		return 0;
	if (tia_plugin.on_exec && py.PyInterpreterState_Get() != py.PyInterpreterState_Main()) {
		TIA_OBSERVE_QUICKLY ()
			tia_see("opaque", "a subinterpreter", TIA_REACH_OWN);
		return 0;
	}
	if (!has_begun && is_beginning(event, arguments))
		begin();
	else if (*event == 'o' && tia_equal(event, "os.mkdir"))
		before_mkdir();
	else if (*event == 'g' && tia_equal(event, "git_tia.attach"))
		return hand_over(arguments);
	return tia_audit(event, arguments);
}

void tia_attach_if_ready(void)
{
	if (is_attached || !py.minor || !py.PyInterpreterState_Main())
		return;
	is_attached = true;
	/* Later, it would take the GIL to add a hook. */
	if (!py.Py_IsInitialized())
		py.PySys_AddAuditHook(on_event, NULL);
}
