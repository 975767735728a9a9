#ifndef TIA_SELECT_PRIORITY_H
#define TIA_SELECT_PRIORITY_H

#include "select/plan.h"

/*
 * Sorts a plan's choices: the selected tests before the rest, and in each part the likeliest to
 * fail first. `failures` maps the id of a test that failed lately to its rank, from 1 for the
 * latest.
 */
void tia_plan_prioritize(TiaPlan *plan, GHashTable *failures);

#endif
