#include "recorder/left-places.h"

#include "recorder/classes.h"
#include "recorder/spelled.h"
#include "recorder/text.h"

/* The keys of a larger dict are data, and do not tell one place from another. */
#define MAX_NAMING_KEYS 32
#define MAX_OWNERS 8
#define MAX_CLIMB 2000
/* In a place: there may be more owners than those listed. As in map/fact.h. */
#define WIDELY_HELD (TIA_SHORT + 1)
/* Likewise: it is a part of a library's object that the project names, and so no cache. */
#define SPELLED (WIDELY_HELD << 1)
/* Likewise: above those comes a digest of the plain value in such a part, if it has one. */
#define VALUE_SHIFT 20
#define VALUE_MASK 0xfffU
/* All other parts of libraries' objects, which are filled otherwise with each set of tests. */
#define IN_LIBRARY 0

static uint64_t with_text(uint64_t hash, const char *text)
{
	return text ? tia_hash(hash, text, strlen(text) + 1) : hash;
}

/*
 * The same in each run: the nearest class and attribute, and the keys from there on. It has
 * WIDELY_HELD if there is such a class, which then says where it is even without an owner.
 */
static unsigned place_of(const TiaWalk *walk, const TiaFinding *change)
{
	uint64_t hash = TIA_HASH_START;
	const TiaHeld *held = change->is_new_item ? &(TiaHeld){0} : &change->held;
	for (uint32_t index = change->node; index != TIA_NO_NODE;) {
		const TiaWalked *node = tia_walk_node(walk, index);
		if (held->is_attribute && !tia_class_is_projects(node->object->type))
			return IN_LIBRARY;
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

static const char *attribute_of(const TiaHeld *held)
{
	return held->member ? held->member : held->is_attribute ? tia_utf8(held->key) : NULL;
}

/* A private one counts also by the name of a property that hands it out. */
static bool is_spelled_attribute(PyObject *object, const char *name)
{
	return tia_is_spelled(name) || (name && *name == '_' && tia_is_spelled(name + 1) &&
					tia_member_of(object, name + 1));
}

/* Such as a client's headers, or the state of an application. */
static bool wraps_a_container(PyObject *object)
{
	return ((PyTypeObject *)object->type)->flags & Py_TPFLAGS_HEAPTYPE &&
	       (tia_member_of(object, "__setitem__") || tia_member_of(object, "__getattr__"));
}

/*
 * A hash of the attributes that lead to a change from one that the project spells, or 0. The change
 * is to that attribute itself, or to the items of the container there. What lies deeper in other
 * objects is their library's business.
 */
static uint64_t spelled_way_to(const TiaWalk *walk, const TiaFinding *change)
{
	const TiaWalked *node = tia_walk_node(walk, change->node);
	uint64_t hash = with_text(TIA_HASH_START, attribute_of(&change->held));
	/* A class with __getattr__ may keep what it has looked up, as Django's settings do. */
	if (change->held.is_attribute)
		return is_spelled_attribute(node->object, attribute_of(&change->held)) &&
				       !tia_member_of(node->object, "__getattr__")
			       ? hash
			       : 0;
	for (bool is_wrapped = false; node->parent != TIA_NO_NODE && !node->from.is_optional;) {
		const TiaWalked *holder = tia_walk_node(walk, node->parent);
		const char *name = attribute_of(&node->from);
		if (name && tia_class_is_projects(holder->object->type))
			break;
		hash = with_text(hash, name);
		if (is_spelled_attribute(holder->object, name) &&
		    (!is_wrapped || wraps_a_container(node->object)))
			return hash;
		is_wrapped |= name != NULL;
		node = holder;
	}
	return 0;
}

/* 0 unless it is text, a number, a truth or None. Those are the same in each process. */
static unsigned digest_plain(PyObject *value)
{
	bool is_plain =
		value && (value->type == py.PyUnicode_Type || value->type == py.PyLong_Type ||
			  value->type == py.PyFloat_Type ||
			  value->type == py._Py_TrueStruct->type || value == py._Py_NoneStruct);
	TIA_OWNED text = is_plain ? py.PyObject_Repr(value) : NULL;
	py.PyErr_Clear();
	return text ? 1 + tia_mix(with_text(TIA_HASH_START, tia_utf8(text))) % VALUE_MASK : 0;
}

/* A key is a part of the place if it is a word, a function or a class that the project spells. */
static unsigned spelled_place(uint64_t way, PyObject *key)
{
	TIA_OWNED own =
		key && key->type == py.PyFunction_Type ? tia_attribute(key, "__name__") : NULL;
	const char *name = key && ((PyTypeObject *)key->type)->flags & Py_TPFLAGS_TYPE_SUBCLASS
				   ? ((PyTypeObject *)key)->name
				   : tia_utf8(own ? own : key);
	uint64_t hash = with_text(way, tia_is_spelled(name) ? name : NULL);
	return (tia_mix(hash) & TIA_SHORT) | WIDELY_HELD | SPELLED;
}

typedef struct {
	TiaWalk *walk;
	const TiaWords *results;
	PyObject *found;
	uint32_t stamp;
} Blame;

/* Lists the nearest roots that hold a changed object. */
static void blame(Blame *state, uint32_t changed, unsigned place)
{
	static uint32_t queue[MAX_CLIMB];
	TiaWalk *walk = state->walk;
	unsigned owners = 0;
	size_t count = 0;
	uint32_t roots[MAX_OWNERS + 1], stamp = ++state->stamp;
	queue[count++] = changed;
	tia_walk_node(walk, changed)->stamp = stamp;
	for (size_t i = 0; i < count && owners < MAX_OWNERS; i++) {
		const TiaWalked *node = tia_walk_node(walk, queue[i]);
		if (node->parent == TIA_NO_NODE)
			roots[owners++] = node->root;
		for (uint32_t at = node->last_link; at != TIA_NO_NODE && count < MAX_CLIMB;) {
			const TiaLink *link = (const TiaLink *)walk->links.items + at;
			if (tia_walk_node(walk, link->holder)->stamp != stamp)
				queue[count++] = link->holder;
			tia_walk_node(walk, link->holder)->stamp = stamp;
			at = link->previous;
		}
	}
	const TiaWalked *first = tia_walk_node(walk, changed);
	bool is_result = first->snapshot.words == state->results;
	while (first->parent != TIA_NO_NODE)
		first = tia_walk_node(walk, first->parent);
	if (owners < MAX_OWNERS && count < MAX_CLIMB)
		place &= ~WIDELY_HELD;
	roots[owners++] = first->root;
	for (unsigned i = 0; i < owners; i++)
		tia_walk_append(state->found, py.Py_BuildValue("IIi", roots[i], place, is_result));
}

/* These come on top of IN_LIBRARY, since a run with fewer files spells fewer names. */
static void blame_spelled(Blame *state, const TiaFinding *change)
{
	uint64_t way = spelled_way_to(state->walk, change);
	if (!way)
		return;
	const TiaHeld *held = &change->held;
	unsigned place = spelled_place(way, held->is_attribute ? NULL : held->key);
	blame(state, change->node, place | digest_plain(held->object) << VALUE_SHIFT);
	if (!held->target || held->target->type != py.PyDict_Type ||
	    tia_count_items(held->target) > MAX_NAMING_KEYS)
		return;
	PyObject *key;
	for (ssize_t at = 0; py.PyDict_Next(held->target, &at, &key, NULL);)
		blame(state, change->node, spelled_place(way, key));
}

void tia_left_places(TiaWalk *walk, const TiaWords *results, PyObject *found)
{
	const TiaFinding *changes = walk->changes.items;
	Blame state = {walk, results, found, 0};
	for (uint32_t i = 0; i < walk->changes.count; i++) {
		unsigned place = place_of(walk, &changes[i]);
		if (!i || changes[i].node != changes[i - 1].node ||
		    place != place_of(walk, &changes[i - 1]))
			blame(&state, changes[i].node, place);
		if (place == IN_LIBRARY)
			blame_spelled(&state, &changes[i]);
	}
}

PyObject *tia_left_holders(TiaWalk *walk, const void *address, uint32_t stamp, TiaList *queue)
{
	PyObject *roots = py.PyList_New(0);
	const uint64_t *number = tia_words_get(&walk->numbers, address, false);
	queue->count = 0;
	uint32_t *place = number ? tia_walk_grow(queue, sizeof *place) : NULL;
	if (place)
		*place = *number - 1;
	for (size_t i = 0; i < queue->count; i++) {
		const TiaWalked *node = tia_walk_node(walk, ((uint32_t *)queue->items)[i]);
		if (node->parent == TIA_NO_NODE)
			tia_walk_append(roots, py.Py_BuildValue("I", node->root));
		for (uint32_t at = node->last_link; at != TIA_NO_NODE;) {
			const TiaLink *link = (const TiaLink *)walk->links.items + at;
			if (tia_walk_node(walk, link->holder)->stamp != stamp &&
			    (place = tia_walk_grow(queue, sizeof *place)))
				*place = link->holder;
			tia_walk_node(walk, link->holder)->stamp = stamp;
			at = link->previous;
		}
	}
	return roots;
}
