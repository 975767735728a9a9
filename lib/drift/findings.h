#ifndef TIA_DRIFT_FINDINGS_H
#define TIA_DRIFT_FINDINGS_H

#include "drift/changes.h"
#include "drift/compare.h"

/* A report of no difference. `after` is NULL for the work tree. */
json_t *tia_drift_report_new(const char *before, const char *after,
			     const TiaDriftRecording *recording);

/* Adds a removed function or new parameters, given each version's answer, or NULL for none. */
void tia_drift_add_interface_change(json_t *report, const TiaDriftRecording *recording,
				    const TiaDriftChange *change, const json_t *before,
				    const json_t *after);

/* Adds the verdicts on `inputs`, and the changes that those do not speak for. */
void tia_drift_add_comparison(json_t *report, const TiaDriftRecording *recording,
			      const TiaDriftChanges *changes, const GArray *inputs,
			      const TiaDriftComparison *comparison);

#endif
