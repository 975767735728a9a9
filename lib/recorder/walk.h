#ifndef TIA_RECORDER_WALK_H
#define TIA_RECORDER_WALK_H

/* One search through the objects that some roots hold. No garbage is collected meanwhile. */

#include "recorder/edges.h"
#include "recorder/table.h"

#define TIA_NO_NODE UINT32_MAX
/* A walk does not enter a larger container. */
#define TIA_WALK_MAX_ITEMS 20000

/* The edges of some objects as they once were, by addresses that are never followed. */
typedef struct {
	TiaWords *words;
	uint64_t salt;
} TiaFormerEdges;

typedef struct {
	PyObject *object;
	TiaFormerEdges snapshot; /* without words if it is new */
	TiaHeld from;		 /* the first edge to it */
	uint32_t parent, root;
	uint32_t last_link;
	uint32_t stamp; /* of the last search that has come by */
} TiaWalked;

/* An edge, from its target. */
typedef struct {
	uint32_t holder, previous;
} TiaLink;

/* An edge of a node that is not as it was. */
typedef struct {
	uint32_t node;
	TiaHeld held;
	bool is_new_item; /* of a container */
} TiaFinding;

typedef struct {
	TiaList nodes, links;
	TiaList fresh, changes; /* of TiaFinding */
	TiaWords numbers;	/* object -> 1 + its node */
	long budget;
	uint32_t at;	/* the node whose edges are being listed */
	uint64_t count; /* of those edges, or of those that it had before too */
	int was_collecting;
} TiaWalk;

/* Walks do not nest. The budget is in edges. */
TiaWalk *tia_walk_begin(long budget);
void tia_walk_end(TiaWalk *walk);
/* Returns the object's node, which is `model` if it had none, or TIA_NO_NODE. */
uint32_t tia_walk_add(TiaWalk *walk, TiaWalked model);
void tia_walk_add_roots(TiaWalk *walk, PyObject *roots, TiaFormerEdges snapshot);
/* Adds the target too. */
void tia_walk_add_edge(TiaWalk *walk, uint32_t holder, const TiaHeld *held,
		       TiaFormerEdges snapshot);
bool tia_walk_may_enter(const TiaWalk *walk, PyObject *object);

static inline TiaWalked *tia_walk_node(const TiaWalk *walk, uint32_t index)
{
	return (TiaWalked *)walk->nodes.items + index;
}

/* If these fail, the recording has a gap. The second takes over the reference to the item. */
void *tia_walk_grow(TiaList *list, size_t size);
void tia_walk_append(PyObject *list, PyObject *new_item);

#endif
