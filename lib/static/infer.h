#ifndef TIA_STATIC_INFER_H
#define TIA_STATIC_INFER_H

#include "select/plan.h"
#include "static/graph.h"
#include "static/options.h"

/* A plan from the code alone. Its choices are whole test files, or benchmarks. */
typedef struct {
	TiaGraph *graph;
	TiaPlan *plan;
	const TiaCause **causes; /* for each file of the graph, how a change reaches it, or NULL */
} TiaInference;

/*
 * Plans for the change from `older` to `snapshot`, which it borrows. `failed` holds the paths of
 * test files that did not pass when they last ran.
 */
TiaInference *tia_inference_new(TiaSnapshot *snapshot, const TiaTree *older,
				const TiaInferOptions *options, const GPtrArray *failed,
				GError **error);
void tia_inference_free(TiaInference *inference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaInference, tia_inference_free)

#endif
