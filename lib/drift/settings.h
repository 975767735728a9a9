#ifndef TIA_DRIFT_SETTINGS_H
#define TIA_DRIFT_SETTINGS_H

/* Completes the options of drift from what the user has typed, and else from tia.drift.*. */

#include "drift/capture.h"
#include "drift/check.h"

/* The values of the options that were given. Each may be NULL. */
typedef struct {
	const char *cap;
	const char *timeout;
	const char *jobs;
	const char *tolerance;
	const char *abs_tolerance;
} TiaDriftTyped;

/* The directory to record, relative to the root. `typed` may be NULL. */
char *tia_drift_subdir(const TiaRepo *repo, const char *typed, GError **error);

/* Fills in the numbers and `is_unconfined`, and the packages if they are NULL. */
gboolean tia_drift_configure_capture(const TiaProject *project, const TiaDriftTyped *typed,
				     TiaDriftCaptureOptions *options, GError **error);
/* Fills in the numbers and `is_unconfined`. */
gboolean tia_drift_configure_check(const TiaProject *project, const TiaDriftTyped *typed,
				   TiaDriftCheckOptions *options, GError **error);

#endif
