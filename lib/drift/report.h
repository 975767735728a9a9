#ifndef TIA_DRIFT_REPORT_H
#define TIA_DRIFT_REPORT_H

#include "base/json.h"

#include <stdio.h>

/* Renders the result of tia_drift_check() for a person. */
void tia_drift_report_text(FILE *out, const json_t *report);

#endif
