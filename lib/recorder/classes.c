/*
 * Python gives a class and its bases a version tag at the first lookup of an attribute, on it or on
 * an instance, by any code. So the classes that have one again after it was cleared were in use.
 */

#include "recorder/classes.h"

#include "recorder/callers.h"
#include "recorder/guard.h"
#include "recorder/run.h"
#include "recorder/sightings.h"
#include "recorder/text.h"

#define FIRST_COUNTING 13
/* Python stops at this many tags for a class. A higher count says that it never gets one. */
#define MAX_VERSIONS 1000
#define PREFETCH 16

typedef struct {
	PyObject *class;
	const TiaWeakReference *reference; /* which tells whether that is still alive */
	TiaSighting *sighting;		   /* NULL unless it is tracked */
	unsigned counted_tag;
	bool is_own;
	bool is_untaggable;
	bool is_touched; /* these two say that it is in the list of that name */
	bool is_assigned;
} Known;

typedef enum {
	UNTOUCHED,
	TOUCHED,
	ALWAYS_TOUCHED
} Touch;

static TiaWords positions; /* class -> 1 + index in `known` */
static TiaList known;
static TiaList tracked;	  /* of Known */
static TiaWords followed; /* class -> Touch */
static bool has_tags;
static bool has_untaggable;
static PyObject *probe;	     /* a class whose tag shows how many have been given out */
static unsigned last_tag;    /* when the tags were last cleared */
static unsigned unaccounted; /* how many of those given out since then are yet to be found */
static TiaList touched;	     /* of Known */
static TiaList assigned;     /* of Known: the project's own code has set an attribute of each */
static int (*real_setattro)(PyObject *class, PyObject *name, PyObject *value);

static Known *find(PyObject *class)
{
	const uint64_t *position = tia_words_get(&positions, class, false);
	Known *found = position ? (Known *)known.items + *position - 1 : NULL;
	return found && found->reference->referent == class ? found : NULL;
}

const char *tia_class_name(PyObject *class)
{
	const Known *found = find(class);
	return found && found->sighting && found->is_own ? found->sighting->key : NULL;
}

bool tia_class_is_projects(PyObject *class)
{
	const Known *found = find(class);
	return !found || found->is_own;
}

/* A touch is known only for a test or a fixture as a whole, so it waits for see_classes(). */
static void note_touch(Known *class)
{
	if (!class || !class->sighting || class->is_touched)
		return;
	Known *place = tia_list_add(&touched, sizeof *place);
	class->is_touched = place;
	if (place)
		*place = *class;
	else
		tia_self.run->has_gap = true;
}

static void see_touched(bool is_seen)
{
	for (; touched.count; touched.count--) {
		const Known *each = (Known *)touched.items + touched.count - 1;
		Known *found = find(each->class);
		if (found)
			found->is_touched = false;
		if (is_seen && tia_sighting_is_due(each->sighting))
			TIA_OBSERVE_QUICKLY ()
				tia_see_again(each->sighting, TIA_REACH_OWN);
	}
}

static void restore_versions(PyTypeObject *type)
{
	if (py.minor >= FIRST_COUNTING && type->versions_used <= MAX_VERSIONS)
		type->versions_used = 0;
}

/* Notes a class and its subclasses, as far as they have tags, before they lose them. */
static void harvest(PyObject *class)
{
	PyTypeObject *type = (PyTypeObject *)class;
	if (!(type->flags & Py_TPFLAGS_HEAPTYPE) || !type->version_tag)
		return;
	Known *found = find(class);
	note_touch(found);
	uint64_t *touch = tia_words_get(&followed, class, false);
	if (touch && *touch == UNTOUCHED)
		*touch = TOUCHED;
	/* A class with several bases is reached more than once. */
	if (found && unaccounted && type->version_tag > last_tag &&
	    type->version_tag != found->counted_tag) {
		found->counted_tag = type->version_tag;
		unaccounted--;
	}
	restore_versions(type);
	PyObject *reference;
	for (ssize_t at = 0;
	     type->subclasses && py.PyDict_Next(type->subclasses, &at, NULL, &reference);)
		if (((TiaWeakReference *)reference)->referent != py._Py_NoneStruct)
			harvest(((TiaWeakReference *)reference)->referent);
}

static void note_assignment(Known *class)
{
	TIA_OBSERVE_QUICKLY ()
		class->is_assigned = tia_caller(0).owner == TIA_BY_PROJECT;
	Known *place = class->is_assigned ? tia_list_add(&assigned, sizeof *place) : NULL;
	if (place)
		*place = *class;
}

/* A change to a class, as by a patch that is undone, takes the tags away. */
static int setattro(PyObject *class, PyObject *name, PyObject *value)
{
	if (tracked.count && !tia_is_child() && tia_in_main_interpreter()) {
		Known *found = find(class);
		note_touch(found);
		harvest(class);
		if (found && found->is_own && !found->is_assigned)
			note_assignment(found);
	}
	return real_setattro(class, name, value);
}

static bool takes_tag(PyObject *class)
{
	static PyObject *name;
	name = name ? name : py.PyUnicode_InternFromString("__git_tia__");
	py._PyType_Lookup(class, name);
	return ((PyTypeObject *)class)->version_tag;
}

static bool prove_layout(void)
{
	TIA_OWNED base = py.PyObject_CallFunction(py.PyType_Type, "s(){}", "Base");
	probe = base ? py.PyObject_CallFunction(py.PyType_Type, "s(O){}", "Probe", base) : NULL;
	if (!probe)
		return false;
	const PyTypeObject *type = (PyTypeObject *)probe, *above = (PyTypeObject *)base;
	py.PyType_Modified(base);
	if (type->version_tag || above->version_tag)
		return false;
	unsigned used = py.minor >= FIRST_COUNTING ? type->versions_used : 0;
	if (!takes_tag(probe) || !above->version_tag || type->subclasses || !above->subclasses ||
	    (py.minor >= FIRST_COUNTING && type->versions_used != used + 1))
		return false;
	py.PyType_Modified(base);
	return !type->version_tag;
}

static PyObject *subclasses_of(PyObject *class)
{
	return py.PyObject_CallMethod(py.PyType_Type, "__subclasses__", "O", class);
}

static void divert_setattro(PyObject *metaclass)
{
	if (((PyTypeObject *)metaclass)->setattro == real_setattro)
		((PyTypeObject *)metaclass)->setattro = setattro;
	TIA_OWNED below = subclasses_of(metaclass);
	for (ssize_t i = 0; below && i < py.PyList_Size(below); i++)
		divert_setattro(py.PyList_GetItem(below, i));
}

TIA_PROCEDURE(watch_classes)
{
	has_tags = prove_layout();
	py.PyErr_Clear();
	if (!has_tags)
		return py.Py_BuildValue("i", false);
	real_setattro = ((PyTypeObject *)py.PyType_Type)->setattro;
	for (const char *const *name = (const char *const[]){"__setattr__", "__delattr__", NULL};
	     *name; name++) {
		TIA_OWNED text = py.PyUnicode_InternFromString(*name);
		((PyDescrObject *)py._PyType_Lookup(py.PyType_Type, text))->function = setattro;
	}
	divert_setattro(py.PyType_Type);
	return py.Py_BuildValue("i", true);
}

static bool add_known(PyObject *class, PyObject *fresh)
{
	PyObject *reference = py.PyWeakref_NewRef(class, NULL);
	uint64_t *position = reference ? tia_words_get(&positions, class, true) : NULL;
	Known *place = position ? tia_list_add(&known, sizeof *place) : NULL;
	if (!place)
		return false;
	*place = (Known){.class = class, .reference = (TiaWeakReference *)reference};
	*position = known.count;
	if (has_tags)
		restore_versions((PyTypeObject *)class);
	return py.PyList_Append(fresh, class) == 0;
}

static bool find_new(PyObject *class, PyObject *fresh)
{
	const PyTypeObject *type = (PyTypeObject *)class;
	bool is_on_heap = type->flags & Py_TPFLAGS_HEAPTYPE;
	if (is_on_heap && !find(class) && !add_known(class, fresh))
		return false;
	if (is_on_heap && has_tags && !type->subclasses)
		return true;
	TIA_OWNED below = subclasses_of(class);
	for (ssize_t i = 0; below && i < py.PyList_Size(below); i++)
		if (!find_new(py.PyList_GetItem(below, i), fresh))
			return false;
	return below;
}

TIA_PROCEDURE(new_classes)
{
	TIA_OWNED fresh = py.PyList_New(0);
	if (fresh && find_new(py.PyBaseObject_Type, fresh))
		return tia_share(fresh);
	tia_self.run->has_gap = true;
	py.PyErr_Clear();
	return py.PyList_New(0);
}

TIA_FUNCTION(track)
{
	PyObject *class;
	const char *name;
	int is_own;
	if (!py.PyArg_ParseTuple(given, "Ozp", &class, &name, &is_own))
		return NULL;
	Known *found = find(class);
	if (found)
		found->is_own = is_own;
	if (!name)
		return tia_none();
	Known *place = found ? tia_list_add(&tracked, sizeof *place) : NULL;
	if (!place) {
		tia_self.run->has_gap = true;
		return tia_none();
	}
	TIA_OBSERVE_QUICKLY ()
		found->sighting = tia_sighting("class", name, 0);
	found->is_untaggable = !has_tags || !takes_tag(class);
	/* Its tag may be an old one. */
	last_tag = 0;
	has_untaggable |= found->is_untaggable;
	*place = *found;
	return tia_none();
}

/* Python numbers its tags. Returns 0 if it has run out of them. */
static unsigned next_tag(void)
{
	py.PyType_Modified(probe);
	restore_versions((PyTypeObject *)probe);
	takes_tag(probe);
	return ((PyTypeObject *)probe)->version_tag;
}

/* Returns whether it had a tag. */
static bool clear_tag(const Known *each)
{
	if (each->reference->referent != each->class)
		return false;
	if (each->is_untaggable)
		note_touch(find(each->class));
	if (!has_tags || !((PyTypeObject *)each->class)->version_tag)
		return false;
	harvest(each->class);
	py.PyType_Modified(each->class);
	return true;
}

/* Those in use move to the front, and the search ends once each new tag has been found. */
TIA_FUNCTION(see_classes)
{
	unsigned tag = has_tags ? next_tag() : 0;
	bool can_count = tag > last_tag && last_tag && !has_untaggable;
	unaccounted = can_count ? tag - last_tag - 1 : 0;
	Known *all = tracked.items;
	for (size_t i = 0, front = 0; i < tracked.count && (unaccounted || !can_count); i++) {
		if (i + PREFETCH < tracked.count)
			__builtin_prefetch(&((PyTypeObject *)all[i + PREFETCH].class)->version_tag);
		if (clear_tag(&all[i])) {
			Known used = all[i];
			all[i] = all[front];
			all[front++] = used;
		}
	}
	see_touched(given == py._Py_TrueStruct);
	last_tag = tag;
	unaccounted = 0;
	return tia_none();
}

TIA_FUNCTION(follow_class)
{
	uint64_t *touch = tia_words_get(&followed, given, true);
	if (touch)
		*touch = has_tags && takes_tag(given) ? TOUCHED : ALWAYS_TOUCHED;
	return tia_none();
}

TIA_FUNCTION(take_touch)
{
	uint64_t *touch = tia_words_get(&followed, given, false);
	bool was_touched = !touch || *touch != UNTOUCHED;
	if (touch && *touch == TOUCHED)
		*touch = UNTOUCHED;
	return py.Py_BuildValue("i", was_touched);
}

TIA_PROCEDURE(take_assigned)
{
	PyObject *classes = has_tags ? py.PyList_New(0) : tia_none();
	for (; assigned.count; assigned.count--) {
		Known *found = find(((Known *)assigned.items)[assigned.count - 1].class);
		if (found)
			found->is_assigned = false;
		if (found && (!classes || py.PyList_Append(classes, found->class) < 0))
			return NULL;
	}
	return classes;
}

const PyMethodDef tia_class_methods[] = {
	TIA_METHOD("follow_class", follow_class, METH_O),
	TIA_METHOD("new_classes", new_classes, METH_NOARGS),
	TIA_METHOD("see_classes", see_classes, METH_O),
	TIA_METHOD("take_assigned", take_assigned, METH_NOARGS),
	TIA_METHOD("take_touch", take_touch, METH_O),
	TIA_METHOD("track", track, METH_VARARGS),
	TIA_METHOD("watch_classes", watch_classes, METH_NOARGS),
	{0},
};
