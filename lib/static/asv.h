#ifndef TIA_STATIC_ASV_H
#define TIA_STATIC_ASV_H

#include "select/plan.h"
#include "static/graph.h"

/* The TiaGraphFile of the modules in the benchmark_dir of each asv.conf.json. */
GPtrArray *tia_asv_files(const TiaGraph *graph);

/* For each of those files, a GStrv of its benchmarks, as ASV names them. */
GPtrArray *tia_asv_benchmarks(const TiaGraph *graph, const GPtrArray *files);

/* One regular expression for `asv run --bench` that matches what a plan of benchmarks selects. */
char *tia_asv_pattern(const TiaPlan *plan);

#endif
