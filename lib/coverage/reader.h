#ifndef TIA_COVERAGE_READER_H
#define TIA_COVERAGE_READER_H

#include "coverage/coverage.h"

#include <stdio.h>

/* The names of the formats, NULL-terminated. */
extern const char *const tia_report_formats[];

/* One report, with paths and test names as it spells them. */
typedef struct {
	const char *name;   /* for messages */
	const char *path;   /* absolute */
	const char *format; /* one of tia_report_formats; NULL until it is known */
	TiaCoverage *coverage;
	GPtrArray *sources;	   /* directories that its paths may be relative to */
	gboolean lists_run_only;   /* the source has to tell which lines are executable */
	gboolean is_coverage_py;   /* that tool wrote it */
	guint coverage_py_version; /* major * 100 + minor; 0 if it is not known */
	gint64 time;		   /* when it was written, in microseconds */

	FILE *in;   /* while it is being read */
	guint64 at; /* the line that is being read; 0 in a format without lines */
} TiaReport;

/* Borrows its arguments. A NULL format is recognised from the content. */
TiaReport *tia_report_read(const char *path, const char *name, const char *format, GError **error);
void tia_report_free(TiaReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaReport, tia_report_free)

/* For the readers of the formats: */

gboolean tia_read_lcov(TiaReport *report, GError **error);
gboolean tia_read_go(TiaReport *report, GError **error);
gboolean tia_read_xml(TiaReport *report, GError **error);
gboolean tia_read_json(TiaReport *report, GError **error);
gboolean tia_read_sqlite(TiaReport *report, GError **error);

/* Sets an error that names the file and line, and returns FALSE. */
gboolean tia_report_fail(const TiaReport *report, GError **error, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
/* Fails for a number that no line has. Line 0, where tools put generated code, is accepted. */
gboolean tia_report_check_line(const TiaReport *report, gint64 number, GError **error);
/* The test that a context of coverage.py stands for. */
guint tia_report_add_context(TiaReport *report, const char *context);

#endif
