#include "recorder/python.h"

#include "recorder/text.h"

#include <dlfcn.h>
#include <stdlib.h>

#define OLDEST 10
#define NEWEST 15

TiaPython py;

static void *either(const char *name, const char *older_name)
{
	void *function = dlsym(RTLD_DEFAULT, name);
	return function ? function : dlsym(RTLD_DEFAULT, older_name);
}

static bool find_changing(void)
{
	py.enter_tracing = dlsym(RTLD_DEFAULT, "PyThreadState_EnterTracing");
	py.leave_tracing = dlsym(RTLD_DEFAULT, "PyThreadState_LeaveTracing");
	py.add_dict_watcher = dlsym(RTLD_DEFAULT, "PyDict_AddWatcher");
	py.watch_dict = dlsym(RTLD_DEFAULT, "PyDict_Watch");
	py.get_evaluator = dlsym(RTLD_DEFAULT, "_PyInterpreterState_GetEvalFrameFunc");
	py.set_evaluator = dlsym(RTLD_DEFAULT, "_PyInterpreterState_SetEvalFrameFunc");
	py.request_code_extra =
		either("PyUnstable_Eval_RequestCodeExtraIndex", "_PyEval_RequestCodeExtraIndex");
	py.get_code_extra = either("PyUnstable_Code_GetExtra", "_PyCode_GetExtra");
	py.set_code_extra = either("PyUnstable_Code_SetExtra", "_PyCode_SetExtra");
	return py.request_code_extra && py.get_code_extra && py.set_code_extra;
}

void tia_python_find(void)
{
	if (!dlsym(RTLD_DEFAULT, "Py_GetVersion"))
		return;
	bool has_all = find_changing();
#define FIND_FUNCTION(type, name, ...) has_all &= !!(py.name = dlsym(RTLD_DEFAULT, #name));
#define FIND_OBJECT(name) FIND_FUNCTION(, name, )
	TIA_PYTHON_FUNCTIONS(FIND_FUNCTION)
	TIA_PYTHON_OBJECTS(FIND_OBJECT)
	/* The builds without a GIL, which alone have this, start their objects otherwise. */
	if (!has_all || dlsym(RTLD_DEFAULT, "_Py_DecRefShared"))
		return;
	const char *version = tia_after(py.Py_GetVersion(), "3.");
	long minor = version ? strtol(version, NULL, 10) : 0;
	py.minor = minor >= OLDEST && minor <= NEWEST ? (int)minor : 0;
}

static void *or_clear(const void *result)
{
	if (!result)
		py.PyErr_Clear();
	return (void *)result;
}

PyObject *tia_attribute(PyObject *object, const char *name)
{
	return object ? or_clear(py.PyObject_GetAttrString(object, name)) : NULL;
}

PyObject *tia_local(PyObject *frame, const char *name)
{
	TIA_OWNED locals = tia_attribute(frame, "f_locals");
	return locals ? or_clear(py.PyMapping_GetItemString(locals, name)) : NULL;
}

PyObject *tia_encode(PyObject *text)
{
	PyObject *bytes = NULL;
	if (text && (text->type == py.PyUnicode_Type || text->type == py.PyBytes_Type))
		py.PyUnicode_FSConverter(text, &bytes);
	return text ? or_clear(bytes) : NULL;
}

const char *tia_utf8(PyObject *text)
{
	return text && text->type == py.PyUnicode_Type ? or_clear(py.PyUnicode_AsUTF8(text)) : NULL;
}
