#ifndef TIA_RUN_LOST_LINES_H
#define TIA_RUN_LOST_LINES_H

/*
 * Which lines a test runs can depend on its company: the first to ask a cache fills it, and the
 * next finds it full. A trace then no longer tells what the test would run in a full run. These add
 * to the plan the tests that have to run together to show that.
 */

#include "run/trace-orders.h"
#include "select/impact.h"

/* Before a run, for the tests that are gone from `map`, or that the user is about to leave out. */
void tia_lost_lines_foresee(TiaSnapshot *snapshot, TiaImpact *impact, const TiaMap *map,
			    gboolean is_narrowed);

/*
 * After a run that began with the map `before`, and has ended with that of `left_out`. Returns
 * whether the plan has grown.
 */
gboolean tia_lost_lines_find(TiaSnapshot *snapshot, TiaImpact *impact, const TiaMap *before,
			     const TiaLeftOut *left_out);

#endif
