#ifndef TIA_COVERAGE_INGEST_H
#define TIA_COVERAGE_INGEST_H

#include "coverage/coverage.h"
#include "inputs/project.h"

typedef struct {
	const char *const *paths; /* empty for tia_reports_find() */
	const char *format;	  /* NULL to go by the content */
	const char *revision;	  /* that was measured; NULL for the work tree */
	gboolean replaces;	  /* otherwise a note for the same content is merged in */
} TiaIngest;

/* Stores reports as the note of the measured commit, and returns what the note now holds. */
TiaCoverage *tia_coverage_ingest(TiaProject *project, const TiaIngest *ingest, GError **error);

/*
 * To be called after all tests have run. With tia.coverage.autoAdd, stores the reports that were
 * written since `started` (g_get_real_time()). Trouble is only a notice.
 */
void tia_coverage_after_full_run(TiaProject *project, gint64 started);

#endif
