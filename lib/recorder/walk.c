#include "recorder/walk.h"

#include "recorder/run.h"

void *tia_walk_grow(TiaList *list, size_t size)
{
	void *item = tia_list_add(list, size);
	if (!item)
		tia_self.run->has_gap = true;
	return item;
}

void tia_walk_append(PyObject *list, PyObject *new_item)
{
	TIA_OWNED item = new_item;
	if (list && item && py.PyList_Append(list, item) == 0)
		return;
	py.PyErr_Clear();
	tia_self.run->has_gap = true;
}

/* Mapping memory for each walk would cost more than most of them do. */
TiaWalk *tia_walk_begin(long budget)
{
	static TiaWalk walk;
	walk.nodes.count = walk.links.count = walk.fresh.count = walk.changes.count = 0;
	walk.budget = budget;
	walk.was_collecting = py.PyGC_Disable();
	tia_edges_begin(NULL);
	return &walk;
}

void tia_walk_end(TiaWalk *walk)
{
	tia_words_free(&walk->numbers);
	if (walk->was_collecting)
		py.PyGC_Enable();
}

uint32_t tia_walk_add(TiaWalk *walk, TiaWalked model)
{
	uint64_t *number = tia_words_get(&walk->numbers, model.object, true);
	if (number && *number)
		return *number - 1;
	TiaWalked *node = number ? tia_walk_grow(&walk->nodes, sizeof *node) : NULL;
	if (!node)
		return TIA_NO_NODE;
	*node = model;
	node->last_link = TIA_NO_NODE;
	*number = walk->nodes.count;
	return *number - 1;
}

void tia_walk_add_roots(TiaWalk *walk, PyObject *roots, TiaFormerEdges snapshot)
{
	for (ssize_t i = 0; i < py.PyList_Size(roots); i++) {
		PyObject *root = py.PyList_GetItem(roots, i);
		if (tia_is_walkable(root))
			tia_walk_add(walk,
				     (TiaWalked){root, snapshot, .parent = TIA_NO_NODE, .root = i});
	}
}

bool tia_walk_may_enter(const TiaWalk *walk, PyObject *object)
{
	size_t size = tia_count_items(object);
	return size <= TIA_WALK_MAX_ITEMS && (long)size < walk->budget;
}

void tia_walk_add_edge(TiaWalk *walk, uint32_t holder, const TiaHeld *held, TiaFormerEdges snapshot)
{
	uint32_t index =
		tia_walk_add(walk, (TiaWalked){held->target, snapshot, *held, .parent = holder});
	TiaLink *link = index == TIA_NO_NODE ? NULL : tia_walk_grow(&walk->links, sizeof *link);
	if (!link)
		return;
	*link = (TiaLink){holder, tia_walk_node(walk, index)->last_link};
	tia_walk_node(walk, index)->last_link = walk->links.count - 1;
}
