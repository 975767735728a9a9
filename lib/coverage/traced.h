#ifndef TIA_COVERAGE_TRACED_H
#define TIA_COVERAGE_TRACED_H

/* The coverage that a map keeps with its tests, for where there is no report. */

#include "coverage/coverage.h"
#include "coverage/patch.h"
#include "inputs/project.h"

/*
 * That of a tree which is at or on `commit`. NULL unless every test has run there with coverage, or
 * has a pass and a trace that still hold. Like a data file, it gives no branches.
 */
TiaCoverage *tia_coverage_traced(TiaProject *project, const char *commit, const TiaTree *tree);

/* Replaces *coverage with that, if it is NULL or was measured before some of the patch's edits. */
void tia_coverage_prefer_traced(TiaProject *project, const TiaPatch *patch, TiaCoverage **coverage);

/* The note of a commit, else what the map has for it, else the nearest note, else NULL. */
TiaCoverage *tia_coverage_best(TiaProject *project, const char *commit);

#endif
