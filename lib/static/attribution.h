#ifndef TIA_STATIC_ATTRIBUTION_H
#define TIA_STATIC_ATTRIBUTION_H

#include "select/plan.h"
#include "static/graph.h"
#include "static/options.h"

/*
 * For each file of the graph that the plan's changes reach, says how in `causes`. `subjects` holds
 * the TiaGraphFile to choose from. Returns why everything has to run, or NULL.
 */
const TiaCause *tia_attribute_changes(TiaGraph *graph, TiaPlan *plan, const TiaCause **causes,
				      const GPtrArray *subjects, const TiaInferOptions *options);

#endif
