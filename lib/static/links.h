#ifndef TIA_STATIC_LINKS_H
#define TIA_STATIC_LINKS_H

#include "static/graph.h"

/*
 * tia_graph_new() with its edges, and with the dependencies of packages that imports reveal.
 * `source_roots`, if there are any, replace tia.sourceRoot and the roots that the layout suggests.
 */
TiaGraph *tia_graph_build(TiaSnapshot *snapshot, const GPtrArray *removed,
			  const char *const *source_roots);

#endif
