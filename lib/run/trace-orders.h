#ifndef TIA_RUN_TRACE_ORDERS_H
#define TIA_RUN_TRACE_ORDERS_H

#include "inputs/snapshot.h"
#include "map/map.h"

/* What a run leaves out of a map. */
typedef struct {
	const TiaMap *map;
	GPtrArray *tests;   /* TiaTest */
	GHashTable *pruned; /* the paths of the files that are not collected */
} TiaLeftOut;

/*
 * The traces of all that, with lines as the snapshot numbers them, as the JSON that
 * git_tia/whole_report.py reads. Stale traces are not in it.
 */
GString *tia_trace_orders(const TiaLeftOut *left_out, TiaSnapshot *snapshot);

#endif
