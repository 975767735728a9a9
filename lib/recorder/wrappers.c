#include "recorder/wrappers.h"

#include "recorder/codes.h"
#include "recorder/guard.h"
#include "recorder/sightings.h"
#include "recorder/table.h"
#include "recorder/text.h"

#define MAX_LAYERS 8

static TiaWords wrapped; /* wrapper -> the sighting of the function inside it */

void tia_wrapper_starts(const TiaCall *call)
{
	const uint64_t *found =
		call ? tia_words_get(&wrapped, tia_call_function(call), false) : NULL;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	TiaSighting *sighting = found ? (TiaSighting *)*found : NULL;
	if (sighting && tia_sighting_is_due(sighting))
		TIA_OBSERVE_QUICKLY ()
			tia_see_again(sighting, TIA_REACH_OWN);
}

static TiaWatch *watch_of_function(PyObject *function)
{
	TIA_OWNED code = tia_attribute(function, "__code__");
	return code ? tia_watch_of(code) : NULL;
}

/* Counts the references that only a wrapper has to `inner`. -1 if it lets code past itself. */
static ssize_t count_own_references(PyObject *wrapper, PyObject *closure, const PyObject *inner)
{
	ssize_t count = 0;
	for (ssize_t i = 0; i < py.PyTuple_Size(closure); i++) {
		PyObject *cell = py.PyTuple_GetItem(closure, i);
		TIA_OWNED content = py.PyCell_Get(cell);
		count += content == inner && cell->references == 1;
	}
	TIA_OWNED attributes = py.PyObject_GenericGetDict(wrapper, NULL);
	PyObject *value;
	for (ssize_t at = 0; attributes && py.PyDict_Next(attributes, &at, NULL, &value);) {
		if (value == inner)
			count++;
		else if (value->type != py.PyBool_Type && value->type != py.PyUnicode_Type &&
			 value->type != py.PyLong_Type && value != py._Py_NoneStruct)
			return -1;
	}
	return count;
}

/* The watch of the function of that name, if the only way to it leads through `wrapper`. */
static TiaWatch *find_inside(PyObject *wrapper, PyObject *name, int layers)
{
	TIA_OWNED closure = layers ? tia_attribute(wrapper, "__closure__") : NULL;
	for (ssize_t i = 0;
	     closure && closure->type == py.PyTuple_Type && i < py.PyTuple_Size(closure); i++) {
		/* The cell keeps it. */
		PyObject *inner = py.PyCell_Get(py.PyTuple_GetItem(closure, i));
		py.Py_DecRef(inner);
		if (!inner || inner->type != py.PyFunction_Type ||
		    count_own_references(wrapper, closure, inner) != inner->references)
			continue;
		TIA_OWNED code = tia_attribute(inner, "__code__");
		TIA_OWNED own_name = tia_attribute(code, "co_name");
		TiaWatch *watch = own_name == name ? tia_watch_of(code)
						   : find_inside(inner, name, layers - 1);
		if (watch)
			return watch;
	}
	return NULL;
}

TIA_FUNCTION(follow_wrapper)
{
	PyObject *wrapper, *name;
	if (!py.PyArg_ParseTuple(given, "O!O", py.PyFunction_Type, &wrapper, &name))
		return NULL;
	/* Before 3.11, a call does not know its function. */
	TiaWatch *outer = py.minor > 10 ? watch_of_function(wrapper) : NULL;
	const TiaWatch *inner = outer ? find_inside(wrapper, name, MAX_LAYERS) : NULL;
	TiaSighting *sighting = NULL;
	if (inner && inner->role == TIA_CODE_FILLER)
		TIA_OBSERVE_QUICKLY ()
			sighting = tia_sighting(inner->kind, inner->path, inner->line);
	uint64_t *place = sighting ? tia_words_get(&wrapped, wrapper, true) : NULL;
	if (!place)
		return tia_none();
	*place = (uintptr_t)sighting;
	outer->is_wrapper = true;
	return py.Py_BuildValue("Ni", py.PyUnicode_DecodeFSDefault(inner->path), inner->line);
}

const PyMethodDef tia_wrapper_methods[] = {
	TIA_METHOD("follow_wrapper", follow_wrapper, METH_VARARGS),
	{0},
};
