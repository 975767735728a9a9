#include "recorder/left-objects.h"

#include "recorder/classes.h"
#include "recorder/edges.h"
#include "recorder/run.h"
#include "recorder/stand-ins.h"
#include "recorder/table.h"
#include "recorder/text.h"

#define NONE UINT32_MAX
#define COUNT_LABEL 1
/* In edges. */
#define GLOBALS_BUDGET 400000
#define FIXTURE_BUDGET 10000
#define RESULT_BUDGET 2000
#define FILLER_BUDGET 10000
#define MAX_ITEMS 20000
#define MAX_TO_FOLLOW 2000
/* The keys of a larger dict are data, and do not tell one place from another. */
#define MAX_NAMING_KEYS 32
#define MAX_OWNERS 8
#define MAX_CLIMB 2000
/* In a place: there may be more owners than those listed. As in select/rule-left-state.c. */
#define WIDELY_HELD (TIA_SHORT + 1)
/* Likewise: a test has put a stand-in there. */
#define STOOD_IN (WIDELY_HELD << 1)

/* The edges of some objects as they once were, by addresses that are never followed. */
typedef struct {
	TiaWords *words;
	uint64_t salt;
} Snapshot;

typedef struct {
	PyObject *object;
	Snapshot snapshot; /* without words if it is new */
	TiaHeld from;	   /* the first edge to it */
	uint32_t parent, root;
	uint32_t last_link, stamp;
} Node;

/* An edge, from its target. */
typedef struct {
	uint32_t holder, previous;
} Link;

typedef struct {
	uint32_t node;
	TiaHeld held;
	uint64_t stand_in; /* see tia_stand_in_at() */
} Finding;

typedef struct {
	TiaList nodes, links;
	TiaList fresh, changes; /* of Finding */
	TiaWords numbers;	/* object -> 1 + its node */
	long budget;
	uint32_t at;	/* the node whose edges are being listed */
	uint64_t count; /* of those edges, or of those that it had before too */
	int was_collecting;
} Walk;

static TiaWords globals, results;
static TiaList fixtures;   /* of TiaWords */
static TiaWords salts;	   /* result -> its snapshot */
static TiaWords sources;   /* result -> its filler and its class */
static TiaWords witnesses; /* result -> see witness_of() */
static TiaWords spent;	   /* by filler */
static bool is_ready;

static void *grow(TiaList *list, size_t size)
{
	void *item = tia_list_add(list, size);
	if (!item)
		tia_self.run->has_gap = true;
	return item;
}

static uint64_t *word_at(TiaWords *words, uint64_t key, bool may_add)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared */
	return tia_words_get(words, (const void *)(uintptr_t)(key | 1), may_add);
}

static uint64_t *entry(Snapshot snapshot, const PyObject *object, uint64_t label, bool may_add)
{
	uint64_t holder = (uintptr_t)object + tia_mix(snapshot.salt + (uintptr_t)object->type);
	return word_at(snapshot.words, tia_pair(holder, label), may_add);
}

static bool has(Snapshot snapshot, const PyObject *object)
{
	return snapshot.words && entry(snapshot, object, COUNT_LABEL, false);
}

static Node *node_at(const Walk *walk, uint32_t index)
{
	return (Node *)walk->nodes.items + index;
}

/* Walks do not nest, and mapping memory for each would cost more than most of them do. */
static Walk *begin_walk(long budget)
{
	static Walk walk;
	walk.nodes.count = walk.links.count = walk.fresh.count = walk.changes.count = 0;
	walk.budget = budget;
	walk.was_collecting = py.PyGC_Disable();
	tia_edges_begin(NULL);
	return &walk;
}

static void end_walk(Walk *walk)
{
	tia_words_free(&walk->numbers);
	if (walk->was_collecting)
		py.PyGC_Enable();
}

static uint32_t add_node(Walk *walk, Node model)
{
	uint64_t *number = tia_words_get(&walk->numbers, model.object, true);
	if (number && *number)
		return *number - 1;
	Node *node = number ? grow(&walk->nodes, sizeof *node) : NULL;
	if (!node)
		return NONE;
	*node = model;
	node->last_link = NONE;
	*number = walk->nodes.count;
	return *number - 1;
}

static void add_roots(Walk *walk, PyObject *roots, Snapshot snapshot)
{
	for (ssize_t i = 0; i < py.PyList_Size(roots); i++) {
		PyObject *root = py.PyList_GetItem(roots, i);
		if (tia_is_walkable(root))
			add_node(walk, (Node){root, snapshot, .parent = NONE, .root = i});
	}
}

static bool may_expand(const Walk *walk, PyObject *object)
{
	size_t size = tia_count_items(object);
	return size <= MAX_ITEMS && (long)size < walk->budget;
}

static void note_held(const TiaHeld *held, void *data)
{
	Walk *walk = data;
	const Node *node = node_at(walk, walk->at);
	uint64_t *word = entry(node->snapshot, node->object, held->label, true);
	if (word)
		*word = held->value;
	walk->budget--;
	walk->count += !held->is_optional;
	if (held->target)
		add_node(walk, (Node){held->target, node->snapshot, *held, .parent = walk->at,
				      .root = node->root});
}

/* What the globals hold is compared with their own snapshot, whoever else holds it. */
static void note_nodes(Walk *walk)
{
	for (walk->at = 0; walk->at < walk->nodes.count; walk->at++) {
		Node node = *node_at(walk, walk->at);
		if (!may_expand(walk, node.object) || has((Snapshot){&globals, 0}, node.object))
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
	Walk *walk = begin_walk(RESULT_BUDGET);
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
		add_node(walk, (Node){result, {&results, *salt}, .parent = NONE});
		note_nodes(walk);
	}
	*cost += 10 + RESULT_BUDGET - walk->budget;
	end_walk(walk);
}

static Snapshot snapshot_at(ssize_t number)
{
	while (number > 0 && fixtures.count < (size_t)number) {
		TiaWords *words = grow(&fixtures, sizeof *words);
		if (!words)
			return (Snapshot){0};
		*words = (TiaWords){0};
	}
	return (Snapshot){number > 0 ? (TiaWords *)fixtures.items + number - 1 : &globals, 0};
}

/* The labels of the edges from its root, last first. NULL if they would take long to follow. */
static PyObject *way_to(const Walk *walk, const Node *node)
{
	uint64_t labels[32];
	size_t count = 0, cost = 0;
	for (; node->parent != NONE; node = node_at(walk, node->parent)) {
		cost += tia_count_items(node_at(walk, node->parent)->object);
		if (count == TIA_COUNT(labels) || cost > MAX_TO_FOLLOW)
			return NULL;
		labels[count++] = node->from.label;
	}
	return py.PyBytes_FromStringAndSize((const char *)labels,
					    (ssize_t)(count * sizeof *labels));
}

static void append(PyObject *list, PyObject *new_item)
{
	TIA_OWNED item = new_item;
	if (list && item && py.PyList_Append(list, item) == 0)
		return;
	py.PyErr_Clear();
	tia_self.run->has_gap = true;
}

TIA_FUNCTION(note_objects)
{
	ssize_t number;
	PyObject *roots, *plain;
	if (!py.PyArg_ParseTuple(given, "nO!O!", &number, py.PyList_Type, &roots, py.PyType_Type,
				 &plain))
		return NULL;
	Snapshot snapshot = snapshot_at(number);
	if (!snapshot.words)
		return py.PyErr_NoMemory();
	tia_edges_begin(plain);
	is_ready = true;
	Walk *walk = begin_walk(number ? FIXTURE_BUDGET : GLOBALS_BUDGET);
	add_roots(walk, roots, snapshot);
	note_nodes(walk);
	PyObject *found = py.PyList_New(0);
	for (uint32_t i = 0; i < walk->nodes.count; i++) {
		const Node *node = node_at(walk, i);
		TiaMotion motion = tia_motion_of(node->object);
		PyObject *way = motion ? way_to(walk, node) : NULL;
		if (way)
			append(found,
			       py.Py_BuildValue("INni", node->root, way, (ssize_t)node->object,
						motion == TIA_DATABASE));
	}
	end_walk(walk);
	return found;
}

static void add_finding(TiaList *list, uint32_t node, const TiaHeld *held, uint64_t stand_in)
{
	Finding *finding = grow(list, sizeof *finding);
	if (finding)
		*finding = (Finding){node, *held, stand_in};
}

static void add_edge(Walk *walk, uint32_t holder, const TiaHeld *held, Snapshot snapshot)
{
	uint32_t index = add_node(walk, (Node){held->target, snapshot, *held, .parent = holder});
	Link *link = index == NONE ? NULL : grow(&walk->links, sizeof *link);
	if (!link)
		return;
	*link = (Link){holder, node_at(walk, index)->last_link};
	node_at(walk, index)->last_link = walk->links.count - 1;
}

static bool is_lazy(const Node *node, const TiaHeld *held)
{
	if (held->is_attribute)
		return held->key && tia_is_computed(node->object, held->key);
	/* Python and pytest add to a class, and holdings.c notices what else does. */
	return node->parent == NONE && node->object->type == py.PyDict_Type &&
	       py.PyDict_GetItemString(node->object, "__module__");
}

static void compare_held(const TiaHeld *held, void *data)
{
	Walk *walk = data;
	const Node *node = node_at(walk, walk->at);
	const uint64_t *was = node->snapshot.words
				      ? entry(node->snapshot, node->object, held->label, false)
				      : NULL;
	bool is_intact = was && *was == held->value;
	walk->budget--;
	walk->count += was && !held->is_optional;
	if (node->snapshot.words && !is_intact && !held->is_optional &&
	    (was || !is_lazy(node, held)))
		add_finding(&walk->changes, walk->at,
			    was || held->is_attribute ? held : &(TiaHeld){0},
			    tia_stand_in_at(held));
	if (held->target && is_intact)
		add_edge(walk, walk->at, held, node->snapshot);
	else if (held->target)
		add_finding(&walk->fresh, walk->at, held, 0);
}

static bool is_built_in(const PyObject *object)
{
	return !(((const PyTypeObject *)object->type)->flags & Py_TPFLAGS_HEAPTYPE);
}

static void compare_node(Walk *walk, bool is_fixture)
{
	Node *node = node_at(walk, walk->at);
	PyObject *object = node->object;
	if (!has(node->snapshot, object)) {
		if (is_fixture && has((Snapshot){&globals, 0}, object))
			return;
		const uint64_t *salt = tia_words_get(&salts, object, false);
		Snapshot result = {&results, salt ? *salt : 0};
		node->snapshot =
			has(result, object) && !is_dropped(object) ? result : (Snapshot){0};
	}
	Snapshot snapshot = node->snapshot;
	if (!snapshot.words && !may_expand(walk, object))
		return;
	walk->count = 0;
	tia_each_held(object, compare_held, walk);
	if (snapshot.words && walk->count < *entry(snapshot, object, COUNT_LABEL, false))
		add_finding(&walk->changes, walk->at,
			    &(TiaHeld){.member = "-", .is_attribute = !is_built_in(object)}, 0);
}

/* An address says that an object is the same only at the end of edges that are, so those go first.
 */
static void compare_nodes(Walk *walk, bool is_fixture)
{
	walk->at = 0;
	for (size_t next = 0;; next++) {
		for (; walk->at < walk->nodes.count; walk->at++)
			compare_node(walk, is_fixture);
		if (next == walk->fresh.count)
			return;
		Finding edge = ((const Finding *)walk->fresh.items)[next];
		add_edge(walk, edge.node, &edge.held, (Snapshot){0});
	}
}

static uint64_t with_text(uint64_t hash, const char *text)
{
	return text ? tia_hash(hash, text, strlen(text) + 1) : hash;
}

/*
 * The same in each run: the nearest class and attribute, and the keys from there on. It has
 * WIDELY_HELD if there is such a class, which then says where it is even without an owner.
 */
static unsigned place_of(const Walk *walk, const Finding *change)
{
	uint64_t hash = TIA_HASH_START;
	const TiaHeld *held = &change->held;
	for (uint32_t index = change->node; index != NONE;) {
		const Node *node = node_at(walk, index);
		/* A library fills and clears its objects' caches, otherwise with each set of tests.
		 */
		if (held->is_attribute && !tia_class_is_projects(node->object->type))
			return change->stand_in ? (tia_mix(change->stand_in) & TIA_SHORT) | STOOD_IN
						: 0;
		hash = with_text(hash, held->member);
		if (held->is_attribute ||
		    (node->snapshot.words && tia_count_items(node->object) <= MAX_NAMING_KEYS))
			hash = with_text(hash, tia_utf8(held->key));
		if (held->is_attribute) {
			hash = with_text(hash, tia_kind_name(node->object));
			return (tia_mix(hash) & TIA_SHORT) | WIDELY_HELD;
		}
		if (held->is_optional)
			break;
		held = &node->from;
		index = node->parent;
	}
	return tia_mix(hash) & TIA_SHORT;
}

/* Lists the nearest roots that hold a changed object. */
static void blame(Walk *walk, const Finding *change, uint32_t stamp, PyObject *found)
{
	static uint32_t queue[MAX_CLIMB];
	unsigned place = place_of(walk, change), owners = 0;
	bool is_result = node_at(walk, change->node)->snapshot.words == &results;
	size_t count = 0;
	uint32_t roots[MAX_OWNERS + 1];
	queue[count++] = change->node;
	node_at(walk, change->node)->stamp = stamp;
	for (size_t i = 0; i < count && owners < MAX_OWNERS; i++) {
		const Node *node = node_at(walk, queue[i]);
		if (node->parent == NONE)
			roots[owners++] = node->root;
		for (uint32_t at = node->last_link; at != NONE && count < MAX_CLIMB;) {
			const Link *link = (const Link *)walk->links.items + at;
			if (node_at(walk, link->holder)->stamp != stamp)
				queue[count++] = link->holder;
			node_at(walk, link->holder)->stamp = stamp;
			at = link->previous;
		}
	}
	const Node *first = node_at(walk, change->node);
	while (first->parent != NONE)
		first = node_at(walk, first->parent);
	if (owners < MAX_OWNERS && count < MAX_CLIMB)
		place &= ~WIDELY_HELD;
	roots[owners++] = first->root;
	for (unsigned i = 0; i < owners; i++)
		append(found, py.Py_BuildValue("IIi", roots[i], place, is_result));
}

TIA_FUNCTION(compare_objects)
{
	ssize_t number;
	PyObject *roots;
	if (!py.PyArg_ParseTuple(given, "nO!", &number, py.PyList_Type, &roots))
		return NULL;
	Snapshot snapshot = snapshot_at(number);
	if (!snapshot.words || !is_ready)
		return py.PyList_New(0);
	Walk *walk = begin_walk(2L * (number ? FIXTURE_BUDGET : GLOBALS_BUDGET));
	add_roots(walk, roots, snapshot);
	compare_nodes(walk, number > 0);
	PyObject *found = py.PyList_New(0);
	const Finding *changes = walk->changes.items;
	for (uint32_t i = 0; i < walk->changes.count; i++)
		if (!i || changes[i].node != changes[i - 1].node ||
		    place_of(walk, &changes[i]) != place_of(walk, &changes[i - 1]))
			blame(walk, &changes[i], i + 1, found);
	if (number > 0)
		tia_words_free(snapshot.words);
	end_walk(walk);
	return found;
}

/* Every root from which there is a way to the object at that address. */
static PyObject *holders_of(Walk *walk, const void *address, uint32_t stamp, TiaList *queue)
{
	PyObject *roots = py.PyList_New(0);
	const uint64_t *number = tia_words_get(&walk->numbers, address, false);
	queue->count = 0;
	uint32_t *place = number ? grow(queue, sizeof *place) : NULL;
	if (place)
		*place = *number - 1;
	for (size_t i = 0; i < queue->count; i++) {
		const Node *node = node_at(walk, ((uint32_t *)queue->items)[i]);
		if (node->parent == NONE)
			append(roots, py.Py_BuildValue("I", node->root));
		for (uint32_t at = node->last_link; at != NONE;) {
			const Link *link = (const Link *)walk->links.items + at;
			if (node_at(walk, link->holder)->stamp != stamp &&
			    (place = grow(queue, sizeof *place)))
				*place = link->holder;
			node_at(walk, link->holder)->stamp = stamp;
			at = link->previous;
		}
	}
	return roots;
}

TIA_FUNCTION(find_holders)
{
	PyObject *roots, *addresses;
	if (!py.PyArg_ParseTuple(given, "O!O!", py.PyList_Type, &roots, py.PyList_Type, &addresses))
		return NULL;
	Walk *walk = begin_walk(2L * GLOBALS_BUDGET);
	add_roots(walk, roots, snapshot_at(0));
	compare_nodes(walk, false);
	PyObject *found = walk->budget > MAX_ITEMS ? py.PyList_New(0) : NULL;
	TiaList queue = {0};
	for (ssize_t i = 0; found && i < py.PyList_Size(addresses); i++) {
		long address = py.PyLong_AsLong(py.PyList_GetItem(addresses, i));
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up */
		append(found, holders_of(walk, (const void *)address, i + 1, &queue));
	}
	tia_list_free(&queue);
	end_walk(walk);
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
	Walk *walk = begin_walk(0);
	object = is_ready && tia_is_walkable(object) ? object : NULL;
	for (size_t i = py.PyBytes_Size(way) / sizeof(uint64_t); object && i--;) {
		TiaHeld wanted = {0};
		memcpy(&wanted.label, py.PyBytes_AsString(way) + i * sizeof(uint64_t),
		       sizeof wanted.label);
		tia_each_held(object, find_held, &wanted);
		object = wanted.target;
	}
	object = object && tia_motion_of(object) ? tia_share(object) : tia_none();
	end_walk(walk);
	return object;
}

const PyMethodDef tia_left_object_methods[] = {
	TIA_METHOD("compare_objects", compare_objects, METH_VARARGS),
	TIA_METHOD("find_holders", find_holders, METH_VARARGS),
	TIA_METHOD("follow", follow, METH_VARARGS),
	TIA_METHOD("note_objects", note_objects, METH_VARARGS),
	{0},
};
