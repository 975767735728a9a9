#include "recorder/imports.h"

#include "recorder/callers.h"
#include "recorder/files.h"
#include "recorder/guard.h"
#include "recorder/plugin.h"
#include "recorder/run.h"
#include "recorder/text.h"
#include "recorder/variables.h"

#define INTERPRETER_WORDS 4096 /* each release's state is larger */

static PyObject *real_import;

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
	if (tia_plugin_tell(tia_plugin.on_failed_import, py.Py_BuildValue("On", error, mark)) ==
	    0) {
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
	size_t variables = tia_variables_before_import();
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
	tia_variables_after_import(variables, level ? NULL : tia_utf8(name));
	if (!is_of_project(name, globals, level)) {
		see_library(level ? NULL : tia_utf8(name));
		return tia_share(module);
	}
	return tia_plugin_tell(tia_plugin.on_import,
			       py.Py_BuildValue("OOOi", name, globals, wanted, level)) < 0
		       ? NULL
		       : tia_share(module);
}

/*
 * An import of a module that is loaded already raises no event, and the statement calls __import__
 * only if that is not the function that the interpreter remembers. So it is made to remember a
 * copy.
 */
bool tia_imports_start(PyObject *builtins)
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
