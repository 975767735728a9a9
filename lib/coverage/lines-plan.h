#ifndef TIA_COVERAGE_LINES_PLAN_H
#define TIA_COVERAGE_LINES_PLAN_H

#include "git/tree.h"
#include "inputs/project.h"
#include "select/plan.h"

/*
 * Selects the tests that ran the lines which differ in `newer`, or in `older` (may be NULL). It
 * goes by the coverage note nearest to `head`, and is NULL unless that says which test ran which
 * line. A change that the note does not cover selects everything.
 */
TiaPlan *tia_lines_plan(TiaProject *project, const char *head, const TiaTree *older,
			const TiaTree *newer);

#endif
