#ifndef TIA_RUN_PREREQUISITES_H
#define TIA_RUN_PREREQUISITES_H

#include "run/recording.h"
#include "select/plan.h"

/*
 * A plugin such as pytest-dependency skips a test unless another has passed, which git tia may have
 * left out.
 */

/*
 * Adds to `wanted`, a set that owns its ids, the tests of `known` that the plan left out and that
 * such a skip may be waiting for. The skip is flagged as unproven if there are any, or if the run
 * `lacks_others` that the plan selects.
 */
void tia_prerequisites_find(GHashTable *wanted, TiaRecording *recording, const TiaPlan *plan,
			    const TiaMap *known, gboolean lacks_others);
void tia_prerequisites_select(GHashTable *wanted, TiaPlan *plan);

#endif
