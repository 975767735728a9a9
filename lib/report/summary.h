#ifndef TIA_REPORT_SUMMARY_H
#define TIA_REPORT_SUMMARY_H

#include "select/plan.h"

#include <stdio.h>

/* Selected tests that share the first link of their reason. */
typedef struct {
	char *reason;
	GPtrArray *choices; /* TiaChoice, borrowed; empty for a file that is only to be collected */
} TiaGroup;

/* An array of TiaGroup pointers, the largest first. */
GPtrArray *tia_plan_groups(const TiaPlan *plan);

/*
 * Prints `lead`, then as in "14 of 2016 tests (about 0.3s of 5.8s), map from 2c8cd3a", and a line
 * for each cause. Without `lists_tests`, it fits a screen.
 */
void tia_report_summary(FILE *out, const TiaPlan *plan, const char *lead, gboolean lists_tests);

#endif
