#ifndef TIA_REPORT_HOTSPOTS_H
#define TIA_REPORT_HOTSPOTS_H

#include "report/review.h"

typedef enum {
	TIA_RISK_NONE,
	TIA_RISK_MEDIUM,
	TIA_RISK_HIGH,
	TIA_RISK_CRITICAL,
} TiaRisk;

const char *tia_risk_name(TiaRisk risk);

/* One file of code that is not for tests. */
typedef struct {
	const char *path;
	guint commits;	       /* that changed it lately */
	guint dependents;      /* files that import it themselves */
	TiaRatio lines;	       /* a total of 0 means no data */
	gboolean is_unreached; /* there is no data, and no test imports it or was seen to run it */
	TiaRisk risk;	       /* other than TIA_RISK_NONE for an untested hotspot */
	gboolean is_gap;
	double score;
} TiaSpot;

typedef struct {
	GArray *spots; /* TiaSpot, the highest score first */
	guint days;    /* of history that count as lately */
	guint busy;    /* the commits that put a file among the busiest */
	char *source;  /* where the coverage is from, or NULL */
} TiaHotspots;

/*
 * For the newer end of a review, whose paths it borrows. With no `days_text`,
 * tia.coverage.churnDays applies.
 */
TiaHotspots *tia_hotspots_new(TiaProject *project, const TiaReview *review, const char *days_text,
			      GError **error);
void tia_hotspots_free(TiaHotspots *hotspots);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaHotspots, tia_hotspots_free)

static inline TiaSpot *tia_hotspots_at(const TiaHotspots *hotspots, guint index)
{
	return &g_array_index(hotspots->spots, TiaSpot, index);
}

#endif
