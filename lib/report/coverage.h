#ifndef TIA_REPORT_COVERAGE_H
#define TIA_REPORT_COVERAGE_H

#include "base/json.h"
#include "report/hotspots.h"
#include "report/review.h"

#include <stdio.h>

/* What `coverage status` shows. */
typedef struct {
	const TiaCoverage *coverage; /* may be NULL */
	const GArray *trend;	     /* TiaTrendPoint */
	gboolean lists_files;
} TiaCoverageStatus;

/* "7" or "7-9". */
char *tia_format_lines(guint first, guint last);
/* "2 of 3 (66.6%)" or "no data". */
char *tia_format_share(TiaRatio ratio);
/* "2026-01-31" in local time. */
char *tia_format_day(gint64 seconds);

/* The totals, and whether there is a per-test map. */
void tia_print_coverage(FILE *out, const TiaCoverage *coverage);
void tia_print_coverage_status(FILE *out, const TiaCoverageStatus *status);
void tia_print_hotspots(FILE *out, const TiaHotspots *hotspots, guint limit);
void tia_print_review(FILE *out, const TiaReview *review);

void tia_print_gate(FILE *out, const TiaGate *gate);
void tia_print_gate_markdown(FILE *out, const TiaGate *gate);
void tia_print_gate_github(FILE *out, const TiaGate *gate);

json_t *tia_coverage_status_json(const TiaCoverageStatus *status);
json_t *tia_gate_json(const TiaGate *gate);
json_t *tia_hotspots_json(const TiaHotspots *hotspots, guint limit);
json_t *tia_review_json(const TiaReview *review);
/* Takes `value`. */
void tia_print_coverage_json(FILE *out, json_t *value);

/* Tests that run for one reason. */
typedef struct {
	char *reason;
	GPtrArray *tests; /* ids, or paths for files whose tests are not known; borrowed */
} TiaReason;

/* The TiaReason of a plan, the one with most tests first. */
GArray *tia_reasons_of(const TiaPlan *plan);

#endif
