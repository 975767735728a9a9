#ifndef TIA_COVERAGE_INGEST_H
#define TIA_COVERAGE_INGEST_H

#include "coverage/coverage.h"
#include "git/tree.h"
#include "inputs/project.h"

/* The reports that tia.coverage.report names, or else those at the usual paths. Never NULL. */
GStrv tia_reports_find(const TiaProject *project);

/* Whether a path is one of those that are looked at by default, and so tells nothing. */
gboolean tia_reports_is_usual(const char *path);
/* Whether a file of the repository is one of the reports, or is named as a report usually is. */
gboolean tia_reports_include(const TiaCoverage *coverage, const char *path);

/* When the newest of these files was written, in microseconds; 0 if none exists. */
gint64 tia_reports_time(const char *const *paths);

/*
 * Reads and merges reports that were measured on `tree`, which is at or on `commit`. Paths count
 * from the current directory. `format` may be NULL. Fails if any of them is unreadable or names
 * no file of the tree.
 */
TiaCoverage *tia_reports_load(TiaProject *project, const char *const *paths, const char *format,
			      const char *commit, const TiaTree *tree, GError **error);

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
