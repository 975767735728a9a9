#include "recorder/left-objects.h"

#include "recorder/left-places.h"
#include "recorder/run.h"
#include "recorder/table.h"
#include "recorder/text.h"

#define COUNT_LABEL 1
/* In edges. */
#define GLOBALS_BUDGET 400000
#define FIXTURE_BUDGET 10000
#define RESULT_BUDGET 2000
#define FILLER_BUDGET 10000
#define MAX_TO_FOLLOW 2000

static TiaWords globals, results;
static TiaList fixtures;   /* of TiaWords */
static TiaWords salts;	   /* result -> its snapshot */
static TiaWords sources;   /* result -> its filler and its class */
static TiaWords witnesses; /* result -> see witness_of() */
static TiaWords spent;	   /* by filler */
static bool is_ready;

static uint64_t *word_at(TiaWords *words, uint64_t key, bool may_add)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared */
	return tia_words_get(words, (const void *)(uintptr_t)(key | 1), may_add);
}

static uint64_t *entry(TiaFormerEdges snapshot, const PyObject *object, uint64_t label,
		       bool may_add)
{
	uint64_t holder = (uintptr_t)object + tia_mix(snapshot.salt + (uintptr_t)object->type);
	return word_at(snapshot.words, tia_pair(holder, label), may_add);
}

static bool has(TiaFormerEdges snapshot, const PyObject *object)
{
	return snapshot.words && entry(snapshot, object, COUNT_LABEL, false);
}

static void note_held(const TiaHeld *held, void *data)
{
	TiaWalk *walk = data;
	const TiaWalked *node = tia_walk_node(walk, walk->at);
	uint64_t *word = entry(node->snapshot, node->object, held->label, true);
	if (word)
		*word = held->value;
	walk->budget--;
	walk->count += !held->is_optional;
	if (held->target)
		tia_walk_add(walk, (TiaWalked){held->target, node->snapshot, *held,
					       .parent = walk->at, .root = node->root});
}

static void count_intact(const TiaHeld *held, void *data)
{
	TiaWalk *walk = data;
	const TiaWalked *node = tia_walk_node(walk, walk->at);
	const uint64_t *was = entry(node->snapshot, node->object, held->label, false);
	walk->count += was && *was == held->value;
}

/* A module that is imported late can have objects at the addresses of noted ones that are gone. */
static bool is_noted(TiaWalk *walk, TiaWalked node)
{
	if (!has((TiaFormerEdges){&globals, 0}, node.object))
		return false;
	if (node.snapshot.words != &globals || node.parent == TIA_NO_NODE)
		return true;
	/* Only its holder has it, and that is new. */
	if (node.object->references == 1)
		return false;
	if (node.object->type != py.PyTuple_Type)
		return true;
	walk->count = 0;
	tia_each_held(node.object, count_intact, walk);
	return walk->count == tia_count_items(node.object) &&
	       walk->count == *entry(node.snapshot, node.object, COUNT_LABEL, false);
}

/* What the globals hold is compared with their own snapshot, whoever else holds it. */
static void note_nodes(TiaWalk *walk)
{
	for (walk->at = 0; walk->at < walk->nodes.count; walk->at++) {
		TiaWalked node = *tia_walk_node(walk, walk->at);
		if (!tia_walk_may_enter(walk, node.object) || is_noted(walk, node))
			continue;
		walk->count = 0;
		tia_each_held(node.object, note_held, walk);
		uint64_t *count = entry(node.snapshot, node.object, COUNT_LABEL, true);
		if (count)
			*count = walk->count;
	}
}

static void find_result(const TiaHeld *held, void *sought)
{
	if (held->target == *(PyObject **)sought)
		*(PyObject **)sought = NULL;
}

static bool holds(PyObject *owner, PyObject *result)
{
	if (tia_is_walkable(owner) && !tia_count_items(owner))
		tia_each_held(owner, find_result, (void *)&result);
	return !result;
}

/* A weak reference to a result, or else to the owner that holds it. 0 if neither can have one. */
static uint64_t witness_of(PyObject *result, PyObject *owner)
{
	PyObject *reference = py.PyWeakref_NewRef(result, NULL);
	py.PyErr_Clear();
	if (!reference && holds(owner, result))
		reference = py.PyWeakref_NewRef(owner, NULL);
	py.PyErr_Clear();
	return (uintptr_t)reference;
}

/* Another object may since have got its address. */
static bool is_dropped(PyObject *result)
{
	const uint64_t *witness = tia_words_get(&witnesses, result, false);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const TiaWeakReference *reference = witness ? (TiaWeakReference *)*witness : NULL;
	return reference && reference->referent != result && !holds(reference->referent, result);
}

void tia_note_cached_result(const void *filler, PyObject *owner, PyObject *result, bool is_wrapped)
{
	static uint64_t last_salt;
	/* If nothing holds it yet, only a wrapper can keep it. */
	bool may_be_kept = result && (is_wrapped || result->references > 1);
	uint64_t *cost = is_ready && may_be_kept ? tia_words_get(&spent, filler, true) : NULL;
	if (!cost)
		return;
	if (*cost > FILLER_BUDGET) {
		/* A new result may have the address of one that the cache has dropped. */
		uint64_t *stale =
			result->references == 1 ? tia_words_get(&salts, result, false) : NULL;
		if (stale)
			*stale = 0;
		return;
	}
	TiaWalk *walk = tia_walk_begin(RESULT_BUDGET);
	uint64_t *source = tia_is_walkable(result) ? tia_words_get(&sources, result, true) : NULL;
	uint64_t *salt = source ? tia_words_get(&salts, result, true) : NULL;
	uint64_t now = tia_pair((uintptr_t)filler, (uintptr_t)result->type);
	/* A function with a cache of its own returns the same object again, changed or not. */
	if (salt && (*source != now || result->references == 1 || is_dropped(result))) {
		uint64_t *witness = tia_words_get(&witnesses, result, true);
		if (witness)
			*witness = witness_of(result, owner);
		*source = now;
		*salt = ++last_salt;
		tia_walk_add(walk, (TiaWalked){result, {&results, *salt}, .parent = TIA_NO_NODE});
		note_nodes(walk);
	}
	*cost += 10 + RESULT_BUDGET - walk->budget;
	tia_walk_end(walk);
}

static TiaFormerEdges snapshot_at(ssize_t number)
{
	while (number > 0 && fixtures.count < (size_t)number) {
		TiaWords *words = tia_walk_grow(&fixtures, sizeof *words);
		if (!words)
			return (TiaFormerEdges){0};
		*words = (TiaWords){0};
	}
	return (TiaFormerEdges){number > 0 ? (TiaWords *)fixtures.items + number - 1 : &globals, 0};
}

/* The labels of the edges from its root, last first. NULL if they would take long to follow. */
static PyObject *way_to(const TiaWalk *walk, const TiaWalked *node)
{
	uint64_t labels[32];
	size_t count = 0, cost = 0;
	for (; node->parent != TIA_NO_NODE; node = tia_walk_node(walk, node->parent)) {
		cost += tia_count_items(tia_walk_node(walk, node->parent)->object);
		if (count == TIA_COUNT(labels) || cost > MAX_TO_FOLLOW)
			return NULL;
		labels[count++] = node->from.label;
	}
	return py.PyBytes_FromStringAndSize((const char *)labels,
					    (ssize_t)(count * sizeof *labels));
}

TIA_FUNCTION(note_objects)
{
	ssize_t number;
	PyObject *roots, *plain;
	if (!py.PyArg_ParseTuple(given, "nO!O!", &number, py.PyList_Type, &roots, py.PyType_Type,
				 &plain))
		return NULL;
	TiaFormerEdges snapshot = snapshot_at(number);
	if (!snapshot.words)
		return py.PyErr_NoMemory();
	tia_edges_begin(plain);
	is_ready = true;
	TiaWalk *walk = tia_walk_begin(number ? FIXTURE_BUDGET : GLOBALS_BUDGET);
	tia_walk_add_roots(walk, roots, snapshot);
	note_nodes(walk);
	PyObject *found = py.PyList_New(0);
	for (uint32_t i = 0; i < walk->nodes.count; i++) {
		const TiaWalked *node = tia_walk_node(walk, i);
		TiaMotion motion = tia_motion_of(node->object);
		PyObject *way = motion ? way_to(walk, node) : NULL;
		if (way)
			tia_walk_append(found, py.Py_BuildValue("INni", node->root, way,
								(ssize_t)node->object,
								motion == TIA_DATABASE));
	}
	tia_walk_end(walk);
	return found;
}

static void add_finding(TiaList *list, uint32_t node, const TiaHeld *held, bool is_new_item)
{
	TiaFinding *finding = tia_walk_grow(list, sizeof *finding);
	if (finding)
		*finding = (TiaFinding){node, *held, is_new_item};
}

static bool is_lazy(const TiaWalked *node, const TiaHeld *held)
{
	if (held->is_attribute)
		return held->key && tia_is_computed(node->object, held->key);
	/* Python and pytest add to a class, and holdings.c notices what else does. */
	return node->parent == TIA_NO_NODE && node->object->type == py.PyDict_Type &&
	       py.PyDict_GetItemString(node->object, "__module__");
}

static void compare_held(const TiaHeld *held, void *data)
{
	TiaWalk *walk = data;
	const TiaWalked *node = tia_walk_node(walk, walk->at);
	const uint64_t *was = node->snapshot.words
				      ? entry(node->snapshot, node->object, held->label, false)
				      : NULL;
	bool is_intact = was && *was == held->value;
	walk->budget--;
	walk->count += was && !held->is_optional;
	if (node->snapshot.words && !is_intact && !held->is_optional &&
	    (was || !is_lazy(node, held)))
		add_finding(&walk->changes, walk->at, held, !was && !held->is_attribute);
	if (held->target && is_intact)
		tia_walk_add_edge(walk, walk->at, held, node->snapshot);
	else if (held->target)
		add_finding(&walk->fresh, walk->at, held, false);
}

static bool is_built_in(const PyObject *object)
{
	return !(((const PyTypeObject *)object->type)->flags & Py_TPFLAGS_HEAPTYPE);
}

static void compare_node(TiaWalk *walk, bool is_fixture)
{
	TiaWalked *node = tia_walk_node(walk, walk->at);
	PyObject *object = node->object;
	if (!has(node->snapshot, object)) {
		if (is_fixture && has((TiaFormerEdges){&globals, 0}, object))
			return;
		const uint64_t *salt = tia_words_get(&salts, object, false);
		TiaFormerEdges result = {&results, salt ? *salt : 0};
		node->snapshot =
			has(result, object) && !is_dropped(object) ? result : (TiaFormerEdges){0};
	}
	TiaFormerEdges snapshot = node->snapshot;
	if (!snapshot.words && !tia_walk_may_enter(walk, object))
		return;
	walk->count = 0;
	tia_each_held(object, compare_held, walk);
	if (snapshot.words && walk->count < *entry(snapshot, object, COUNT_LABEL, false))
		add_finding(&walk->changes, walk->at,
			    &(TiaHeld){.member = "-", .is_attribute = !is_built_in(object)}, false);
}

/* An address says that an object is the same only at the end of edges that are, so those go first.
 */
static void compare_nodes(TiaWalk *walk, bool is_fixture)
{
	walk->at = 0;
	for (size_t next = 0;; next++) {
		for (; walk->at < walk->nodes.count; walk->at++)
			compare_node(walk, is_fixture);
		if (next == walk->fresh.count)
			return;
		TiaFinding edge = ((const TiaFinding *)walk->fresh.items)[next];
		tia_walk_add_edge(walk, edge.node, &edge.held, (TiaFormerEdges){0});
	}
}

TIA_FUNCTION(compare_objects)
{
	ssize_t number;
	PyObject *roots;
	if (!py.PyArg_ParseTuple(given, "nO!", &number, py.PyList_Type, &roots))
		return NULL;
	TiaFormerEdges snapshot = snapshot_at(number);
	if (!snapshot.words || !is_ready)
		return py.PyList_New(0);
	TiaWalk *walk = tia_walk_begin(2L * (number ? FIXTURE_BUDGET : GLOBALS_BUDGET));
	tia_walk_add_roots(walk, roots, snapshot);
	compare_nodes(walk, number > 0);
	PyObject *found = py.PyList_New(0);
	tia_left_places(walk, &results, found);
	if (number > 0)
		tia_words_free(snapshot.words);
	tia_walk_end(walk);
	return found;
}

TIA_FUNCTION(find_holders)
{
	PyObject *roots, *addresses;
	if (!py.PyArg_ParseTuple(given, "O!O!", py.PyList_Type, &roots, py.PyList_Type, &addresses))
		return NULL;
	TiaWalk *walk = tia_walk_begin(2L * GLOBALS_BUDGET);
	tia_walk_add_roots(walk, roots, snapshot_at(0));
	compare_nodes(walk, false);
	PyObject *found = walk->budget > TIA_WALK_MAX_ITEMS ? py.PyList_New(0) : NULL;
	TiaList queue = {0};
	for (ssize_t i = 0; found && i < py.PyList_Size(addresses); i++) {
		long address = py.PyLong_AsLong(py.PyList_GetItem(addresses, i));
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up */
		tia_walk_append(found,
				tia_left_holders(walk, (const void *)address, i + 1, &queue));
	}
	tia_list_free(&queue);
	tia_walk_end(walk);
	return found ? found : tia_none();
}

static void find_held(const TiaHeld *held, void *data)
{
	TiaHeld *wanted = data;
	if (held->label == wanted->label && held->target)
		wanted->target = held->target;
}

TIA_FUNCTION(follow)
{
	PyObject *object, *way;
	if (!py.PyArg_ParseTuple(given, "OO!", &object, py.PyBytes_Type, &way))
		return NULL;
	TiaWalk *walk = tia_walk_begin(0);
	object = is_ready && tia_is_walkable(object) ? object : NULL;
	for (size_t i = py.PyBytes_Size(way) / sizeof(uint64_t); object && i--;) {
		TiaHeld wanted = {0};
		memcpy(&wanted.label, py.PyBytes_AsString(way) + i * sizeof(uint64_t),
		       sizeof wanted.label);
		tia_each_held(object, find_held, &wanted);
		object = wanted.target;
	}
	object = object && tia_motion_of(object) ? tia_share(object) : tia_none();
	tia_walk_end(walk);
	return object;
}

const PyMethodDef tia_left_object_methods[] = {
	TIA_METHOD("compare_objects", compare_objects, METH_VARARGS),
	TIA_METHOD("find_holders", find_holders, METH_VARARGS),
	TIA_METHOD("follow", follow, METH_VARARGS),
	TIA_METHOD("note_objects", note_objects, METH_VARARGS),
	{0},
};
