#ifndef TIA_COVERAGE_LOCATIONS_H
#define TIA_COVERAGE_LOCATIONS_H

/* Where reports of coverage lie. */

#include "coverage/coverage.h"
#include "inputs/project.h"

/* The reports that tia.coverage.report names, or else those at the usual paths. Never NULL. */
GStrv tia_reports_find(const TiaProject *project);

/* Whether a path is one of those that are looked at by default, and so tells nothing. */
gboolean tia_reports_is_usual(const char *path);
/* Whether a file of the repository is one of the reports, or is named as a report usually is. */
gboolean tia_reports_include(const TiaCoverage *coverage, const char *path);

/* When the newest of these files was written, in microseconds; 0 if none exists. */
gint64 tia_reports_time(const char *const *paths);

#endif
