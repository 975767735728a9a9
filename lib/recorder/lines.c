#include "recorder/lines.h"

#include "recorder/callers.h"
#include "recorder/codes.h"
#include "recorder/files.h"
#include "recorder/guard.h"
#include "recorder/run.h"
#include "recorder/text.h"

#define MAX_DETOURS 8

/* An attribute of frames, tracebacks or code objects, and its descriptor as it was. */
typedef struct {
	PyGetSetDef definition;
	PyObject *original;
	bool is_position; /* an offset in the code, and not yet a line */
} Detour;

static const char *path_of(PyObject *code)
{
	static char buffer[PATH_MAX];
	const TiaWatch *watch = tia_watch_of(code);
	return watch && watch->is_outlined
		       ? watch->path
		       : tia_source_of(tia_code_file(code, buffer, sizeof buffer));
}

static bool is_spied(const TiaCall *call)
{
	const TiaWatch *watch = tia_watch_of(tia_call_code(call));
	return watch && watch->role == TIA_CODE_SPIED;
}

/* Libraries note where each class and function is defined, for their messages. */
static bool is_wanted(PyObject *object)
{
	const TiaCall *top = tia_stack_top();
	if (!top || is_spied(top))
		return false;
	bool is_definition =
		object->type == py.PyCode_Type || (tia_is_in_body() && !tia_files_is_testing());
	return tia_caller_shows_lines(is_definition);
}

static PyObject *code_of(PyObject *object)
{
	if (object->type == py.PyCode_Type)
		return tia_share(object);
	TIA_OWNED frame = object->type == py.PyTraceBack_Type ? tia_attribute(object, "tb_frame")
							      : tia_share(object);
	return frame ? py.PyFrame_GetCode(frame) : NULL;
}

static PyObject *get(PyObject *object, void *data)
{
	const Detour *detour = data;
	PyObject *value = py.PyObject_CallMethod(detour->original, "__get__", "O", object);
	bool is_seen = false;
	if (value && value != py._Py_NoneStruct)
		TIA_OBSERVE_QUICKLY ()
			is_seen = is_wanted(object);
	TIA_OWNED code = is_seen ? code_of(object) : NULL;
	if (!code)
		return value;
	int number = (int)py.PyLong_AsLong(value);
	int line = detour->is_position ? py.PyCode_Addr2Line(code, number) : number;
	TIA_OBSERVE_QUICKLY () {
		const char *path = line > 0 ? path_of(code) : NULL;
		if (path)
			tia_see_again(tia_sighting("line", path, line), TIA_REACH_OWN);
	}
	return value;
}

static int set(PyObject *object, PyObject *value, void *data)
{
	PyObject *original = ((const Detour *)data)->original;
	TIA_OWNED result = value ? py.PyObject_CallMethod(original, "__set__", "OO", object, value)
				 : py.PyObject_CallMethod(original, "__delete__", "O", object);
	return result ? 0 : -1;
}

TIA_FUNCTION(watch_lines)
{
	static Detour detours[MAX_DETOURS];
	static size_t count;
	PyObject *type, *members;
	const char *name;
	int is_position;
	if (!py.PyArg_ParseTuple(given, "O!O!sp", py.PyType_Type, &type, py.PyDict_Type, &members,
				 &name, &is_position))
		return NULL;
	PyObject *original = py.PyDict_GetItemString(members, name);
	if (!original || count == MAX_DETOURS) {
		tia_self.run->has_gap = true;
		return tia_none();
	}
	Detour *detour = &detours[count++];
	*detour = (Detour){
		{.get = get, .set = set, .closure = detour}, tia_share(original), is_position};
	TIA_OWNED kept = tia_attribute(original, "__name__"); /* which `original` keeps alive */
	detour->definition.name = tia_utf8(kept);
	TIA_OWNED descriptor = py.PyDescr_NewGetSet(type, &detour->definition);
	if (!descriptor || py.PyDict_SetItemString(members, name, descriptor) < 0)
		return NULL;
	py.PyType_Modified(type);
	return tia_none();
}

TIA_PROCEDURE(are_lines_shown)
{
	bool is_shown = false;
	TIA_OBSERVE_QUICKLY ()
		is_shown = tia_caller_shows_lines(false);
	return py.Py_BuildValue("i", is_shown);
}

const PyMethodDef tia_line_methods[] = {
	TIA_METHOD("are_lines_shown", are_lines_shown, METH_NOARGS),
	TIA_METHOD("watch_lines", watch_lines, METH_VARARGS),
	{0},
};
