#ifndef TIA_COVERAGE_LINES_PLAN_H
#define TIA_COVERAGE_LINES_PLAN_H

#include "git/tree.h"
#include "inputs/project.h"
#include "select/plan.h"

/*
 * Selects, by the per-test map of the coverage note nearest to `head`, the tests that ran the lines
 * which differ in `newer`, or in `older` (may be NULL). What the reports cannot vouch for selects
 * everything. NULL if no note has such a map.
 */
TiaPlan *tia_lines_plan(TiaProject *project, const char *head, const TiaTree *older,
			const TiaTree *newer);

#endif
