#ifndef TIA_STATIC_LINKS_H
#define TIA_STATIC_LINKS_H

#include "static/graph.h"

/* Adds the edges between a graph's files, and the dependencies of packages that imports reveal. */
void tia_graph_link(TiaGraph *graph, const char *const *source_roots);

#endif
