/* The method stays the object that it was, and takes another way to its C code. */

#include "recorder/methods.h"

#include "recorder/plugin.h"
#include "recorder/stack.h"
#include "recorder/text.h"

#define METH_METHOD 0x200

/* Each convention passes at most these, in registers. A function ignores those that it lacks. */
#define PARAMETERS PyObject *self, void *a, void *b, void *c, void *d

typedef struct {
	PyMethodDef definition, real;
	PyObject *before;
} Detour;

static PyObject *go_through(size_t index, PARAMETERS);

/* A method is not told which definition has led to it, so each needs a function of its own. */
#define WAY(high, low)                                                                             \
	static PyObject *way_##high##low(PARAMETERS)                                               \
	{                                                                                          \
		return go_through(8 * (high) + (low), self, a, b, c, d);                           \
	}
#define NAME_OF_WAY(high, low) way_##high##low,
#define EIGHT(X, high)                                                                             \
	X(high, 0) X(high, 1) X(high, 2) X(high, 3) X(high, 4) X(high, 5) X(high, 6) X(high, 7)
#define ALL(X) EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2)

ALL(WAY)
static PyObject *(*const ways[])(PARAMETERS) = {ALL(NAME_OF_WAY)};
static Detour detours[TIA_COUNT(ways)];
static size_t n_detours;

static PyObject *first_argument(int flags, void *a, void *b, void *c)
{
	if (flags & METH_METHOD)
		return c ? *(PyObject **)b : NULL;
	if (flags & METH_FASTCALL)
		return b ? *(PyObject **)a : NULL;
	if (flags & METH_VARARGS)
		return py.PyTuple_Size(a) ? py.PyTuple_GetItem(a, 0) : NULL;
	return flags & METH_O ? a : NULL;
}

static PyObject *go_through(size_t index, PARAMETERS)
{
	const Detour *detour = &detours[index];
	PyObject *argument = first_argument(detour->real.flags, a, b, c);
	if (tia_in_main_interpreter() &&
	    tia_plugin_tell(detour->before,
			    py.Py_BuildValue("OO", self, argument ? argument : py._Py_NoneStruct)) <
		    0)
		return NULL;
	return ((PyObject * (*)(PARAMETERS)) detour->real.function)(self, a, b, c, d);
}

TIA_FUNCTION(spy_on_method)
{
	PyDescrObject *method;
	PyObject *before;
	if (!py.PyArg_ParseTuple(given, "OO", &method, &before))
		return NULL;
	TIA_OWNED known = tia_attribute(py.PyList_Type, "append");
	if (!known || method->base.type != known->type || n_detours == TIA_COUNT(ways))
		return tia_share(py._Py_FalseStruct);
	const PyMethodDef *real = method->definition;
	Detour *detour = &detours[n_detours];
	*detour = (Detour){*real, *real, tia_share(before)};
	detour->definition.function = (void (*)(void))ways[n_detours++];
	method->definition = &detour->definition;
	return tia_share(py._Py_TrueStruct);
}

TIA_FUNCTION(argument)
{
	ssize_t call;
	unsigned position;
	if (!py.PyArg_ParseTuple(given, "nI", &call, &position))
		return NULL;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): a spy has just been given it */
	const TiaCall *running = (const TiaCall *)call;
	TIA_OWNED count = tia_attribute(tia_call_code(running), "co_argcount");
	PyObject *value = count && position < py.PyLong_AsLong(count)
				  ? tia_call_argument(running, position)
				  : NULL;
	return value ? tia_share(value) : tia_none();
}

const PyMethodDef tia_spying_methods[] = {
	TIA_METHOD("argument", argument, METH_VARARGS),
	TIA_METHOD("spy_on_method", spy_on_method, METH_VARARGS),
	{0},
};
