#ifndef TIA_STATIC_ATTRIBUTION_H
#define TIA_STATIC_ATTRIBUTION_H

#include "static/infer.h"

/*
 * Fills in the causes of the files that the plan's changes reach. `subjects` holds the TiaGraphFile
 * to choose from. Returns why everything has to run, or NULL.
 */
const TiaCause *tia_attribute_changes(TiaInference *inference, const GPtrArray *subjects,
				      const TiaInferOptions *options);

#endif
