#ifndef TIA_COVERAGE_LOAD_H
#define TIA_COVERAGE_LOAD_H

/* From reports as tools write them to the coverage of the repository's own files. */

#include "coverage/coverage.h"
#include "git/tree.h"
#include "inputs/project.h"

/*
 * Reads and merges reports that were measured on `tree`, which is at or on `commit`. Paths count
 * from the current directory. `format` may be NULL. Fails if any of them is unreadable or names
 * no file of the tree.
 */
TiaCoverage *tia_reports_load(TiaProject *project, const char *const *paths, const char *format,
			      const char *commit, const TiaTree *tree, GError **error);

#endif
