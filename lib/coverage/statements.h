#ifndef TIA_COVERAGE_STATEMENTS_H
#define TIA_COVERAGE_STATEMENTS_H

#include "coverage/coverage.h"
#include "inputs/snapshot.h"

/* What coverage.py would leave out of a report. */
typedef struct {
	GPtrArray *lines; /* GRegex */
	json_t *answer;	  /* from coverage.py itself, which then replaces the next two; or NULL */
	GStrv omitted;	  /* patterns of paths */
	GStrv included;	  /* likewise; if there are any, all other files are omitted */
} TiaExclusions;

/*
 * As that version (major * 100 + minor) of coverage.py has them. If it cannot be asked, its
 * defaults and the project's files of settings are read here.
 */
TiaExclusions *tia_exclusions_load(TiaSnapshot *snapshot, guint version, GError **error);
void tia_exclusions_free(TiaExclusions *exclusions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaExclusions, tia_exclusions_free)

gboolean tia_exclusions_omit(const TiaExclusions *exclusions, const char *path);

/*
 * Turns the lines that Python ran into the statements of `source`, run or not, each on its first
 * line. Returns FALSE if a bracket or a string is never closed: then no line counts as run.
 */
gboolean tia_file_list_statements(TiaFileCoverage *file, const GString *source,
				  const TiaExclusions *exclusions);

#endif
