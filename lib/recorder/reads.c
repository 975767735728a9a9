#include "recorder/reads.h"

#include "recorder/guard.h"
#include "recorder/plugin.h"
#include "recorder/sightings.h"
#include "recorder/text.h"

#define N_SITES 2048

typedef struct {
	PyTypeObject *type;
	PyObject *names; /* a frozenset of the attributes that matter, or None for all */
	PyObject *on_attribute, *on_item; /* the second is NULL unless it is a dict */
	/* What the class had. */
	PyObject *(*getattro)(PyObject *object, PyObject *name);
	PyObject *(*subscript)(PyObject *object, PyObject *key);
	int (*contains)(PyObject *object, PyObject *key);
	ssize_t (*length)(PyObject *object);
	PyObject *(*iter)(PyObject *object);
	PyObject *(*repr)(PyObject *object);
	PyObject *(*compare)(PyObject *object, PyObject *other, int operation);
} Watch;

/* A read for which the plugin has said that each repetition means the same. */
typedef struct {
	PyObject *name, *code;
	const PyObject *type, *object, *callback;
	TiaSighting *sighting; /* NULL if it means nothing */
	TiaReach reach;
} Site;

static TiaWords by_class; /* class -> Watch */
static TiaList watches;	  /* of Watch pointers */
static Site sites[N_SITES];
static _Thread_local bool is_telling __attribute__((tls_model("initial-exec")));

/* Python finds a subclass's own way, and C code may copy that of a base. */
static Watch *watch_of(const PyObject *object)
{
	const uint64_t *found = NULL;
	for (const PyObject *type = object->type; !found; type = ((PyTypeObject *)type)->first_base)
		found = tia_words_get(&by_class, type, false);
	return (Watch *)*found; /* NOLINT(performance-no-int-to-ptr) */
}

static void settle(Site *site, Site read, PyObject *answer)
{
	const char *key;
	int reach;
	if (!py.PyArg_ParseTuple(answer, "zi", &key, &reach))
		return;
	read.reach = (unsigned)reach % TIA_N_REACHES;
	if (key)
		TIA_OBSERVE_QUICKLY ()
			read.sighting = tia_sighting("entry", key, 0);
	Site old = *site;
	*site = read;
	py.Py_IncRef(read.name);
	py.Py_IncRef(read.code);
	py.Py_DecRef(old.name);
	py.Py_DecRef(old.code);
}

/* Returns false if a signal's handler has raised. */
static bool tell(PyObject *callback, PyObject *object, PyObject *name)
{
	const TiaCall *top = is_telling || !tia_in_main_interpreter() ? NULL : tia_stack_top();
	if (!top)
		return true;
	Site read = {name, tia_call_code(top), object->type, object, callback, NULL, TIA_REACH_OWN};
	Site *site = &sites[tia_mix((uintptr_t)name + 3 * (uintptr_t)read.code) % N_SITES];
	if (site->name == name && site->code == read.code && site->object == object &&
	    site->type == read.type && site->callback == callback) {
		if (site->sighting)
			TIA_OBSERVE_QUICKLY ()
				tia_see_again(site->sighting, site->reach);
		return true;
	}
	is_telling = true;
	TIA_OWNED answer = tia_plugin_call(callback, py.Py_BuildValue("OO", object, name));
	is_telling = false;
	if (answer && answer->type == py.PyTuple_Type && name->type == py.PyUnicode_Type)
		settle(site, read, answer);
	return !py.PyErr_Occurred();
}

/* A key of None stands for all. */
static bool tell_item(PyObject *object, PyObject *key)
{
	return tell(watch_of(object)->on_item, object, key ? key : py._Py_NoneStruct);
}

static PyObject *subscript(PyObject *object, PyObject *key)
{
	return tell_item(object, key) ? watch_of(object)->subscript(object, key) : NULL;
}

static int contains(PyObject *object, PyObject *key)
{
	return tell_item(object, key) ? watch_of(object)->contains(object, key) : -1;
}

static ssize_t length(PyObject *object)
{
	return tell_item(object, NULL) ? watch_of(object)->length(object) : -1;
}

/* With this in place, dict() and ** ask for keys() too. */
static PyObject *iter(PyObject *object)
{
	return tell_item(object, NULL) ? watch_of(object)->iter(object) : NULL;
}

static PyObject *repr(PyObject *object)
{
	return tell_item(object, NULL) ? watch_of(object)->repr(object) : NULL;
}

static PyObject *compare(PyObject *object, PyObject *other, int operation)
{
	return tell_item(object, NULL) ? watch_of(object)->compare(object, other, operation) : NULL;
}

typedef PyObject *(*Method)(PyObject *object, PyObject *const *arguments, ssize_t count);
static struct {
	const char *name;
	PyMethodDef real, detour;
} methods[] = {{.name = "get"}, {.name = "pop"}, {.name = "setdefault"}};

#define KEYED_METHOD(name, index)                                                                  \
	static PyObject *name(PyObject *object, PyObject *const *arguments, ssize_t count)         \
	{                                                                                          \
		return !count || tell_item(object, *arguments)                                     \
			       ? ((Method)methods[index].real.function)(object, arguments, count)  \
			       : NULL;                                                             \
	}
KEYED_METHOD(get, 0)
KEYED_METHOD(pop, 1)
KEYED_METHOD(setdefault, 2)

/* Has a dict's method, which has just been bound, tell of its key. Returns whether it is one. */
static bool divert_method(PyObject *object, PyObject *found)
{
	static const Method detours[] = {get, pop, setdefault};
	PyCFunctionObject *method = (PyCFunctionObject *)found;
	if (!found || found->type != py.PyCFunction_Type || found->references != 1 ||
	    method->self != object || method->definition->flags != METH_FASTCALL)
		return false;
	for (size_t i = 0; i < TIA_COUNT(methods); i++)
		if (tia_equal(method->definition->name, methods[i].name)) {
			methods[i].detour = methods[i].real = *method->definition;
			methods[i].detour.function = (void (*)(void))detours[i];
			method->definition = &methods[i].detour;
			return true;
		}
	return false;
}

/* The plugin hears of it afterwards, when a lazy attribute has been made. */
static PyObject *getattro(PyObject *object, PyObject *name)
{
	Watch *watch = watch_of(object);
	bool is_in_place = watch->type->getattro == getattro;
	PyObject *found = watch->getattro(object, name);
	/* Python takes a shorter way once it has found that a class has no __getattr__. */
	if (is_in_place && watch->type->getattro != getattro) {
		watch->getattro = watch->type->getattro;
		watch->type->getattro = getattro;
	}
	if (name->type != py.PyUnicode_Type || (watch->on_item && divert_method(object, found)))
		return found;
	PyObject *type, *error, *traceback;
	py.PyErr_Fetch(&type, &error, &traceback);
	bool matters = watch->names == py._Py_NoneStruct || py.PySet_Contains(watch->names, name);
	if (!matters || tell(watch->on_attribute, object, name)) {
		py.PyErr_Restore(type, error, traceback);
		return found;
	}
	PyObject *dropped[] = {type, error, traceback, found};
	for (size_t i = 0; i < TIA_COUNT(dropped); i++)
		py.Py_DecRef(dropped[i]);
	return NULL;
}

/* Returns whether all was in place already. */
static bool divert(Watch *watch)
{
	PyTypeObject *type = watch->type;
	bool was_in_place = true;
#define DIVERT(name, slot)                                                                         \
	if ((slot) && (slot) != (name)) {                                                          \
		watch->name = slot;                                                                \
		(slot) = name;                                                                     \
		was_in_place = false;                                                              \
	}
	DIVERT(getattro, type->getattro)
	if (watch->on_item) {
		DIVERT(subscript, type->as_mapping->subscript)
		DIVERT(contains, type->as_sequence->contains)
		DIVERT(length, type->as_mapping->length)
		DIVERT(iter, type->iter)
		DIVERT(repr, type->repr)
		DIVERT(compare, type->compare)
	}
	/* Code that has run before has a shortcut for the class as it was. */
	if (!was_in_place)
		py.PyType_Modified(&type->base);
	return was_in_place;
}

bool tia_reads_check(void)
{
	bool is_well = true;
	for (size_t i = 0; i < watches.count; i++)
		is_well &= divert(((Watch **)watches.items)[i]);
	return is_well;
}

TIA_FUNCTION(watch_reads)
{
	PyObject *class, *names, *on_attribute, *on_item = NULL;
	if (!py.PyArg_ParseTuple(given, "O!OO|O", py.PyType_Type, &class, &names, &on_attribute,
				 &on_item))
		return NULL;
	if (tia_words_get(&by_class, class, false))
		return tia_none();
	bool fits = ((PyTypeObject *)class)->flags & Py_TPFLAGS_HEAPTYPE &&
		    (!on_item || py.PyType_IsSubtype(class, py.PyDict_Type));
	Watch *watch = fits ? tia_allocate(sizeof *watch) : NULL;
	uint64_t *word = watch ? tia_words_get(&by_class, class, true) : NULL;
	Watch **place = word ? tia_list_add(&watches, sizeof(Watch *)) : NULL;
	if (!place)
		return py.PyErr_NoMemory();
	*watch = (Watch){.type = (PyTypeObject *)tia_share(class),
			 .names = tia_share(names),
			 .on_attribute = tia_share(on_attribute),
			 .on_item = tia_share(on_item)};
	*word = (uintptr_t)(*place = watch);
	divert(watch);
	return tia_none();
}

TIA_PROCEDURE(forget_reads)
{
	for (size_t i = 0; i < N_SITES; i++)
		sites[i].object = NULL;
	return tia_none();
}

const PyMethodDef tia_read_methods[] = {
	TIA_METHOD("forget_reads", forget_reads, METH_NOARGS),
	TIA_METHOD("watch_reads", watch_reads, METH_VARARGS),
	{0},
};
