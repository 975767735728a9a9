#ifndef TIA_RECORDER_GRAPH_H
#define TIA_RECORDER_GRAPH_H

/*
 * The objects that some roots hold, as a graph. It ends at atoms: numbers and text, and the
 * modules, classes and code that have a name. git_tia/objects.py says what to make of the rest.
 * Needs the GIL, and a process that is thrown away afterwards.
 */

#include "recorder/python.h"
#include "recorder/table.h"

typedef struct {
	uint64_t label; /* stands for the key, the position or the attribute */
	uint32_t target;
	bool is_attribute; /* of an object that has a part */
} TiaEdge;

typedef struct {
	PyObject *object;
	uint64_t own;	     /* the digest of its kind and its atoms, for whoever holds it */
	uint64_t attributes; /* that of the atoms among its attributes, for its part */
	uint32_t part;	     /* 1 + an index in `parts`, or 0 */
	uint32_t first_edge, n_edges;
} TiaNode;

typedef struct {
	TiaList nodes, edges;
	TiaList parts; /* the names, as strings, of the classes whose attributes are kept apart */
	bool has_failed;

	/* The rest is for graph.c. */
	size_t n_expanded;
	TiaWords numbers;   /* object -> 1 + its node */
	TiaWords names;	    /* object -> the digest that stands for it */
	TiaWords labels;    /* mutable object -> the digest of the first slot that holds it */
	TiaWords kinds;	    /* class -> what the plugin says of it */
	PyObject *alive;    /* a list of the objects whose address a number can be */
	TiaWords addresses; /* those again, once enough numbers have been searched for */
	uintptr_t lowest_address, highest_address;
	size_t n_searches;
	TiaTable part_numbers;
	PyObject *describe, *identify, *folders;
} TiaGraph;

/* Takes what git_tia/native.py describes as the terms of digest(). */
bool tia_graph_start(TiaGraph *graph, PyObject *terms);
/* Tells a slot's value from an equal one elsewhere. The first label that it gets stays. */
void tia_graph_label(TiaGraph *graph, PyObject *value, uint64_t label);
/* Returns the value's node, with all that it holds. */
uint32_t tia_graph_add(TiaGraph *graph, PyObject *value);
/* Whether a value needs no node, and if so its digest. */
bool tia_graph_atom(TiaGraph *graph, PyObject *value, uint64_t *digest);
bool tia_graph_is_atom(TiaGraph *graph, PyObject *value);

static inline TiaNode *tia_graph_node(const TiaGraph *graph, size_t index)
{
	return (TiaNode *)graph->nodes.items + index;
}

static inline const TiaEdge *tia_graph_edges(const TiaGraph *graph, const TiaNode *node)
{
	return (const TiaEdge *)graph->edges.items + node->first_edge;
}

/* tia_list_add(), which notes a failure and then gives a place that means nothing. */
void *tia_graph_grow(TiaGraph *graph, TiaList *list, size_t item_size);

#endif
