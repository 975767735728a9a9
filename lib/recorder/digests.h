#ifndef TIA_RECORDER_DIGESTS_H
#define TIA_RECORDER_DIGESTS_H

/*
 * The digests of a graph's nodes. What lies in the attributes of an object with a part is kept
 * apart, under that part, since only code that touches the object's class can see it.
 */

#include "recorder/graph.h"

typedef struct {
	uint32_t part;
	uint64_t digest;
} TiaPart;

typedef struct {
	uint64_t own;
	uint64_t place; /* which node of its cycle it is; mix this into each part */
	uint32_t first_part, n_parts;
} TiaSummary;

typedef struct {
	TiaSummary *summaries; /* for each node */
	TiaList parts;	       /* TiaPart */
} TiaDigests;

/* Sets graph->has_failed if memory runs out. */
TiaDigests tia_digest_graph(TiaGraph *graph);

#endif
