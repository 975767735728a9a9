#ifndef TIA_REPORT_HTML_H
#define TIA_REPORT_HTML_H

#include "report/hotspots.h"

typedef struct {
	const TiaReview *review;
	const GArray *trend; /* TiaTrendPoint */
	const TiaHotspots *hotspots;
	const GArray *history; /* TiaPastRun */
	double saved_seconds;  /* see tia_history_saved_seconds() */
} TiaPage;

/* One page that needs no other file and runs no script. */
GString *tia_html_page(const TiaPage *page);

/* For the parts of the page: */

/* Appends markup. What the arguments put in stays text. */
void tia_html(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
void tia_html_trend_chart(GString *out, const GArray *trend);
void tia_html_churn_chart(GString *out, const TiaHotspots *hotspots);

#endif
