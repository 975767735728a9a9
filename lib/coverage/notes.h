#ifndef TIA_COVERAGE_NOTES_H
#define TIA_COVERAGE_NOTES_H

#include "coverage/coverage.h"
#include "inputs/project.h"

/* Coverage as notes under refs/notes/tia-coverage/PROFILE. One that cannot be read is a notice. */

/* Makes it the note of its commit, sealed. What is read is unsealed; see coverage/seal.h. */
gboolean tia_coverage_store(TiaProject *project, TiaCoverage *coverage, GError **error);

/* NULL if the commit has no note. */
TiaCoverage *tia_coverage_of_commit(TiaProject *project, const char *commit);
/* The note of the commit or of its nearest ancestor with one, else the newest note, else NULL. */
TiaCoverage *tia_coverage_nearest(TiaProject *project, const char *commit);

typedef struct {
	char commit[65];
	gint64 time; /* of the commit, in Unix seconds */
	TiaCoverageTotals totals;
	gboolean has_edits; /* it was measured with uncommitted changes */
} TiaTrendPoint;

/* Up to `limit` TiaTrendPoint among a commit and its ancestors, oldest first. */
GArray *tia_coverage_trend(TiaProject *project, const char *commit, guint limit);

#endif
