#include "recorder/holdings.h"

#include "recorder/run.h"
#include "recorder/table.h"
#include "recorder/text.h"

#include <stdint.h>

#define NONE (-1)
#define MAX_SIZE_TO_ENTER 1000
#define MAX_STEPS 20000000
#define N_COUNTERS (1 << 14)
#define PREFETCH 32
#define MAX_ATTRIBUTES 2 /* on the way from a global */

/* The start of a dict. A list has its size in the same place. */
typedef struct {
	PyObject base;
	ssize_t size;
	size_t version; /* in the releases that have no watchers, it changes with each item */
} Dict;

typedef struct {
	PyObject base;
	ssize_t filled;
	ssize_t size;
} Set;

/* A step on the way to a container. All the steps that go on from it follow it directly. */
typedef struct {
	PyObject *object; /* borrowed, but for a module's globals */
	PyObject *type;	  /* only to be compared */
	PyObject *name;	  /* in the parent's dict, or NULL for the parent's own dict */
	ssize_t size;	  /* NONE if that is not watched */
	int parent;
	int first;	 /* the earliest step to the same object, which keeps the size for all */
	bool is_present; /* the way leads to it */
} Step;

/* As long as a word in memory stays as it is, there is no news of a step or of what it leads to. */
typedef struct {
	const size_t *word;
	size_t value;
} Sign;

/* A copy of the sign of a step that can change though no watched dict does. */
typedef struct {
	Sign sign;
	size_t step;
} Polled;

typedef struct {
	TiaList steps, signs;
	TiaList polled;	 /* of Polled, in the order of the steps */
	TiaWords firsts; /* object -> 1 + the earliest step to it */
	size_t changes;	 /* of all watched dicts, when the steps were last looked at */
} Group;

static TiaList groups;
/* How often the watched dicts have changed. Many share a counter. */
static size_t counters[N_COUNTERS], all_changes;

static Group *group_at(ssize_t index)
{
	while (index >= 0 && groups.count <= (size_t)index && tia_list_add(&groups, sizeof(Group)))
		continue;
	return index >= 0 && (size_t)index < groups.count ? (Group *)groups.items + index : NULL;
}

/* Borrows an object's own dict, without running any of its code. */
static PyObject *dict_of(PyObject *object)
{
	TIA_OWNED dict = py.PyObject_GenericGetDict(object, NULL);
	if (!dict)
		py.PyErr_Clear();
	return dict;
}

static bool is_dict(PyObject *object)
{
	return py.PyType_IsSubtype(object->type, py.PyDict_Type);
}

static const ssize_t *size_of(const PyObject *container)
{
	return container->type == py.PySet_Type ? &((const Set *)container)->size
						: &((const Dict *)container)->size;
}

static size_t *counter_of(const PyObject *dict)
{
	return &counters[tia_mix((uintptr_t)dict) % N_COUNTERS];
}

static int on_change(int event, PyObject *dict, PyObject *key, PyObject *value)
{
	(void)event, (void)key, (void)value;
	++*counter_of(dict);
	all_changes++;
	return 0;
}

/* NULL if there is no such word. */
static const size_t *changes_of(PyObject *dict)
{
	static int watcher = NONE;
	if (!py.watch_dict)
		return &((const Dict *)dict)->version;
	if (watcher == NONE)
		watcher = py.add_dict_watcher(on_change);
	if (watcher != NONE && py.watch_dict(watcher, dict) == 0)
		return counter_of(dict);
	py.PyErr_Clear();
	all_changes++;
	return NULL;
}

static Sign sign_of(const Step *steps, const Step *step)
{
	static const size_t constant;
	const Sign quiet = {&constant, constant}, restless = {&constant, constant + 1};
	PyObject *object = step->object;
	/* A class keeps its dict for life. Any other object can be given a new one. */
	if (!step->is_present || tia_is_class(object))
		return quiet;
	bool is_namespace = step->parent == NONE || !step->name;
	if (!is_namespace && object->type != py.PyDict_Type && object->type != py.PyList_Type &&
	    object->type != py.PySet_Type)
		return restless;
	if (is_namespace && step->parent != NONE && !tia_is_class(steps[step->parent].object))
		return quiet;
	const size_t *word = is_namespace || (object->type == py.PyDict_Type && py.watch_dict)
				     ? changes_of(object)
				     : (const size_t *)size_of(object);
	return word ? (Sign){word, *word} : restless;
}

static bool leads_there(const Step *parent, const Step *step)
{
	PyObject *found = step->name ? py.PyDict_GetItem(parent->object, step->name)
				     : dict_of(parent->object);
	return found == step->object && found->type == step->type;
}

static PyObject *find_again(const Group *group, int index)
{
	const Step *steps = group->steps.items, *step = &steps[index];
	bool is_there = step->parent == NONE || (find_again(group, step->parent) &&
						 leads_there(&steps[step->parent], step));
	return is_there ? step->object : NULL;
}

/* Takes the object, its name, its parent and its first step from `step`. NONE for a failure. */
static int add_step(Group *group, Step step, bool is_sized)
{
	Sign *sign = tia_list_add(&group->signs, sizeof *sign);
	Step *place = sign ? tia_list_add(&group->steps, sizeof step) : NULL;
	bool is_polled =
		step.name && step.object->type != py.PyDict_Type && !tia_is_class(step.object);
	Polled *polled = place && is_polled ? tia_list_add(&group->polled, sizeof *polled) : NULL;
	if (!place || (is_polled && !polled)) {
		tia_self.run->has_gap = true;
		return NONE;
	}
	int number = (int)group->steps.count - 1;
	py.Py_IncRef(step.parent == NONE ? step.object : step.name);
	step.is_present = true;
	step.type = step.object->type;
	step.size = is_sized ? *size_of(step.object) : NONE;
	step.first = step.first == NONE ? number : step.first;
	*place = step;
	if (polled)
		polled->step = number;
	all_changes++;
	/* The first check looks at it, and starts to watch it. */
	*sign = (Sign){counters, *counters - 1};
	return number;
}

/* What watch_globals() was given. */
typedef struct {
	Group *group;
	PyObject *modules; /* a dict with the names of the project's */
	PyObject *ignored; /* a set of names */
	PyObject *namespace_class;
} Search;

static bool has_parts(const Search *search, PyObject *value)
{
	PyObject *class = tia_is_class(value) ? value : value->type;
	if (!(((PyTypeObject *)class)->flags & Py_TPFLAGS_HEAPTYPE))
		return value->type == search->namespace_class;
	static PyObject *key;
	key = key ? key : py.PyUnicode_InternFromString("__module__");
	PyObject *members = dict_of(class),
		 *module = members ? py.PyDict_GetItem(members, key) : NULL;
	return module && module->type == py.PyUnicode_Type &&
	       py.PyDict_GetItem(search->modules, module);
}

static int first_step_to(Group *group, PyObject *value)
{
	const uint64_t *first = tia_words_get(&group->firsts, value, false);
	return first && find_again(group, (int)*first - 1) == value ? (int)*first - 1 : NONE;
}

static void watch_items(const Search *search, int parent, PyObject *dict, int depth);

static void watch_value(const Search *search, int parent, PyObject *name, PyObject *value,
			int depth)
{
	Group *group = search->group, *common = groups.items;
	bool is_container =
		value->type == py.PyList_Type || value->type == py.PySet_Type || is_dict(value);
	PyObject *parts = depth && has_parts(search, value) ? dict_of(value) : NULL;
	if ((!parts && !is_container) || py.PySet_Contains(search->ignored, name) ||
	    (group != common && first_step_to(common, value) != NONE))
		return;
	Step step = {.object = value,
		     .name = name,
		     .parent = parent,
		     .first = first_step_to(group, value)};
	/* A container is still to be found if the first of its names is rebound. */
	int number =
		is_container || step.first == NONE ? add_step(group, step, is_container) : NONE;
	if (number == NONE || step.first != NONE)
		return;
	uint64_t *first = tia_words_get(&group->firsts, value, true);
	if (first)
		*first = number + 1;
	int inner = parts ? add_step(group,
				     (Step){.object = parts, .parent = number, .first = NONE}, true)
			  : NONE;
	if (inner != NONE)
		watch_items(search, inner, parts, depth - 1);
}

static void watch_items(const Search *search, int parent, PyObject *dict, int depth)
{
	PyObject *name, *value;
	for (ssize_t at = 0; py.PyDict_Next(dict, &at, &name, &value);)
		if (name->type == py.PyUnicode_Type)
			watch_value(search, parent, name, value, depth);
}

TIA_FUNCTION(watch_globals)
{
	ssize_t index;
	PyObject *globals;
	int is_sized;
	Search search;
	if (!py.PyArg_ParseTuple(given, "nO!pO!O!O", &index, py.PyDict_Type, &globals, &is_sized,
				 py.PyDict_Type, &search.modules, py.PyFrozenSet_Type,
				 &search.ignored, &search.namespace_class))
		return NULL;
	search.group = group_at(index);
	int root = search.group ? add_step(search.group,
					   (Step){.object = globals, .parent = NONE, .first = NONE},
					   is_sized)
				: NONE;
	if (root == NONE)
		return py.PyErr_NoMemory();
	watch_items(&search, root, globals, MAX_ATTRIBUTES);
	return py.Py_BuildValue("i", root);
}

/* git_tia/native.py says what take_resized() tells of a container. */
static PyObject *describe(const Step *steps, const Step *step)
{
	const Step *top = step;
	while (top->parent != NONE && steps[top->parent].parent != NONE)
		top = &steps[top->parent];
	int owner = step->name ? steps[step->parent].parent : step->parent;
	return py.Py_BuildValue("iOnOO", top->parent == NONE ? (int)(top - steps) : top->parent,
				top->name ? top->name : py._Py_NoneStruct, (ssize_t)step->object,
				step->object,
				owner == NONE ? py._Py_NoneStruct : steps[owner].object);
}

/* Looks at a step, whose way is intact, and at all that go on from it. Returns the next one. */
static size_t inspect(Group *group, size_t start, PyObject *resized)
{
	Step *steps = group->steps.items;
	size_t i = start;
	for (; i < group->steps.count && (i == start || steps[i].parent >= (int)start); i++) {
		Step *step = &steps[i], *first = &steps[step->first];
		if (i > start)
			step->is_present = steps[step->parent].is_present &&
					   leads_there(&steps[step->parent], step);
		((Sign *)group->signs.items)[i] = sign_of(steps, step);
		if (!step->is_present || step->size == NONE ||
		    *size_of(step->object) == first->size)
			continue;
		first->size = *size_of(step->object);
		TIA_OWNED found = describe(steps, step);
		if (!found || py.PyList_Append(resized, found) < 0)
			tia_self.run->has_gap = true;
	}
	return i;
}

static void check_all(Group *group, PyObject *resized)
{
	const Sign *signs = group->signs.items;
	size_t count = group->steps.count;
	group->changes = all_changes;
	for (size_t i = 0; i < count;) {
		if (i + PREFETCH < count)
			__builtin_prefetch(signs[i + PREFETCH].word);
		i = *signs[i].word == signs[i].value ? i + 1 : inspect(group, i, resized);
	}
	Polled *polled = group->polled.items;
	for (size_t i = 0; py.watch_dict && i < group->polled.count; i++)
		polled[i].sign = signs[polled[i].step];
}

static void check_polled(Group *group, PyObject *resized)
{
	Polled *polled = group->polled.items;
	size_t count = group->polled.count;
	for (size_t i = 0; i < count;) {
		if (i + PREFETCH < count)
			__builtin_prefetch(polled[i + PREFETCH].sign.word);
		if (*polled[i].sign.word == polled[i].sign.value) {
			i++;
			continue;
		}
		for (size_t end = inspect(group, polled[i].step, resized);
		     i < count && polled[i].step < end; i++)
			polled[i].sign = ((const Sign *)group->signs.items)[polled[i].step];
	}
}

TIA_FUNCTION(take_resized)
{
	Group *group = group_at(py.PyLong_AsLong(given));
	PyObject *resized = group ? py.PyList_New(0) : py.PyErr_NoMemory();
	/* A collection could run a finalizer, and that could free what is being looked at. */
	int was_collecting = py.PyGC_Disable();
	if (resized)
		(py.watch_dict && group->changes == all_changes ? check_polled
								: check_all)(group, resized);
	if (was_collecting)
		py.PyGC_Enable();
	return resized;
}

TIA_FUNCTION(own_dict)
{
	PyObject *dict = dict_of(given);
	return dict ? tia_share(dict) : tia_none();
}

static uint64_t digest(PyObject *container, int depth);
/* Containers that share their parts could take a billion steps. */
static long steps_left;

static uint64_t digest_part(PyObject *part, int depth)
{
	bool is_plain = part->type == py.PyDict_Type || part->type == py.PyList_Type ||
			part->type == py.PySet_Type;
	return (uintptr_t)part +
	       (--steps_left > 0 && depth && is_plain ? digest(part, depth - 1) : 0);
}

/* Removing an item from a dict and putting it back changes the order, so that does not count. */
static uint64_t digest(PyObject *container, int depth)
{
	uint64_t sum = 0;
	PyObject *key, *value;
	if (container->type == py.PySet_Type) {
		TIA_OWNED items = py.PyObject_GetIter(container);
		for (; items && (key = py.PyIter_Next(items)); py.Py_DecRef(key))
			sum += tia_mix((uintptr_t)key);
		return sum;
	}
	depth = *size_of(container) > MAX_SIZE_TO_ENTER ? 0 : depth;
	for (ssize_t i = 0; container->type == py.PyList_Type && i < py.PyList_Size(container); i++)
		sum = tia_mix(sum + digest_part(py.PyList_GetItem(container, i), depth));
	/* Only the keys of another kind of dict are sure to mean what they seem to. */
	for (ssize_t at = 0;
	     container->type != py.PyList_Type && py.PyDict_Next(container, &at, &key, &value);)
		sum += tia_mix(tia_mix((uintptr_t)key) +
			       (container->type == py.PyDict_Type ? digest_part(value, depth) : 0));
	return sum;
}

TIA_FUNCTION(contents)
{
	PyObject *container;
	int depth;
	if (!py.PyArg_ParseTuple(given, "Oi", &container, &depth))
		return NULL;
	if (!(container->type == py.PyList_Type || container->type == py.PySet_Type ||
	      is_dict(container)))
		return tia_none();
	/* A collection could run a finalizer, and that could free what is being walked. */
	int was_collecting = py.PyGC_Disable();
	ssize_t size = *size_of(container);
	steps_left = MAX_STEPS;
	uint64_t sum = digest(container, depth);
	if (was_collecting)
		py.PyGC_Enable();
	return py.PyErr_Occurred() ? NULL : py.Py_BuildValue("nK", size, (unsigned long long)sum);
}

TIA_FUNCTION(instances)
{
	PyObject *objects, *kinds;
	if (!py.PyArg_ParseTuple(given, "O!O!", py.PyList_Type, &objects, py.PyList_Type, &kinds))
		return NULL;
	TIA_OWNED found = py.PyList_New(0);
	/* Most objects are of a few types, so the latest strangers are remembered. */
	const PyObject *strangers[256] = {0};
	for (ssize_t i = 0, count = py.PyList_Size(objects); found && i < count; i++) {
		PyObject *object = py.PyList_GetItem(objects, i);
		const PyObject **known =
			&strangers[(uintptr_t)object->type / sizeof *object % TIA_COUNT(strangers)];
		if (*known == object->type)
			continue;
		ssize_t left = py.PyList_Size(kinds);
		while (left &&
		       !py.PyType_IsSubtype(object->type, py.PyList_GetItem(kinds, left - 1)))
			left--;
		if (!left)
			*known = object->type;
		else if (py.PyList_Append(found, object) < 0)
			return NULL;
	}
	return tia_share(found);
}

const PyMethodDef tia_holding_methods[] = {
	TIA_METHOD("instances", instances, METH_VARARGS),
	TIA_METHOD("contents", contents, METH_VARARGS),
	TIA_METHOD("watch_globals", watch_globals, METH_VARARGS),
	TIA_METHOD("own_dict", own_dict, METH_O),
	TIA_METHOD("take_resized", take_resized, METH_O),
	{0},
};
