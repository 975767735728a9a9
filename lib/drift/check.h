#ifndef TIA_DRIFT_CHECK_H
#define TIA_DRIFT_CHECK_H

#include "drift/compare.h"

typedef struct {
	const char *before; /* a revision */
	const char *after;  /* another, or NULL for the work tree */
	gboolean replays_all;
	TiaDriftTolerance tolerance;
	double timeout;
	guint jobs;
	gboolean is_unconfined;
} TiaDriftCheckOptions;

/* Compares two versions. The result is the JSON report that git-tia-drift(1) describes. */
json_t *tia_drift_check(TiaProject *project, const TiaDriftCheckOptions *options, GError **error);

#endif
