#ifndef TIA_REPORT_PUBLISH_H
#define TIA_REPORT_PUBLISH_H

#include "report/hotspots.h"

/*
 * Takes what the commit at the newer end does not show out of a review, and out of its hotspots
 * (may be NULL), for others to read. Figures and verdicts stay. Afterwards it can only be printed.
 */
void tia_review_publish(TiaReview *review, TiaHotspots *hotspots, TiaProject *project);

/* Whether standard output goes to the log of a CI job, by the variable CI. */
gboolean tia_review_is_in_ci(void);

#endif
