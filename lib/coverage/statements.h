#ifndef TIA_COVERAGE_STATEMENTS_H
#define TIA_COVERAGE_STATEMENTS_H

#include "coverage/coverage.h"
#include "inputs/snapshot.h"

/* What coverage.py would leave out of a report. */
typedef struct {
	GPtrArray *lines; /* GRegex */
	GStrv omitted;	  /* patterns of paths */
	GStrv included;	  /* likewise; if there are any, all other files are omitted */
} TiaExclusions;

/* The defaults of that version (major * 100 + minor), changed by the project's configuration. */
TiaExclusions *tia_exclusions_load(TiaSnapshot *snapshot, guint version, GError **error);
void tia_exclusions_free(TiaExclusions *exclusions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaExclusions, tia_exclusions_free)

gboolean tia_exclusions_omit(const TiaExclusions *exclusions, const char *path);

/*
 * Turns the lines that Python ran into the statements of `source`, run or not, each on its first
 * line. Returns FALSE, changing nothing, if the source does not parse.
 */
gboolean tia_file_list_statements(TiaFileCoverage *file, const GString *source,
				  const TiaExclusions *exclusions);

#endif
