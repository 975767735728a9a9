#include "recorder/left-places.h"

#include "recorder/classes.h"
#include "recorder/text.h"

/* The keys of a larger dict are data, and do not tell one place from another. */
#define MAX_NAMING_KEYS 32
#define MAX_OWNERS 8
#define MAX_CLIMB 2000
/* In a place: there may be more owners than those listed. As in select/rule-left-state.c. */
#define WIDELY_HELD (TIA_SHORT + 1)
/* Likewise: a test has put a stand-in there. */
#define STOOD_IN (WIDELY_HELD << 1)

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
	const TiaHeld *held = &change->held;
	for (uint32_t index = change->node; index != TIA_NO_NODE;) {
		const TiaWalked *node = tia_walk_node(walk, index);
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
static void blame(TiaWalk *walk, const TiaFinding *change, uint32_t stamp, bool is_result,
		  PyObject *found)
{
	static uint32_t queue[MAX_CLIMB];
	unsigned place = place_of(walk, change), owners = 0;
	size_t count = 0;
	uint32_t roots[MAX_OWNERS + 1];
	queue[count++] = change->node;
	tia_walk_node(walk, change->node)->stamp = stamp;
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
	const TiaWalked *first = tia_walk_node(walk, change->node);
	while (first->parent != TIA_NO_NODE)
		first = tia_walk_node(walk, first->parent);
	if (owners < MAX_OWNERS && count < MAX_CLIMB)
		place &= ~WIDELY_HELD;
	roots[owners++] = first->root;
	for (unsigned i = 0; i < owners; i++)
		tia_walk_append(found, py.Py_BuildValue("IIi", roots[i], place, is_result));
}

void tia_left_places(TiaWalk *walk, const TiaWords *results, PyObject *found)
{
	const TiaFinding *changes = walk->changes.items;
	for (uint32_t i = 0; i < walk->changes.count; i++)
		if (!i || changes[i].node != changes[i - 1].node ||
		    place_of(walk, &changes[i]) != place_of(walk, &changes[i - 1]))
			blame(walk, &changes[i], i + 1,
			      tia_walk_node(walk, changes[i].node)->snapshot.words == results,
			      found);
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
