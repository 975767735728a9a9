#ifndef TIA_REPORT_MARKDOWN_H
#define TIA_REPORT_MARKDOWN_H

#include "select/plan.h"

/* How the tests of a plan fared. */
typedef struct {
	guint ran;
	const GPtrArray *failed; /* ids */
	int status;		 /* pytest's */
	double seconds;		 /* that the whole command took */
} TiaOutcome;

/*
 * A plan for a pull request or a job's page, in at most `limit` bytes: lists are cut short to fit,
 * and the result is empty if not even its headline does. `outcome` is NULL if nothing was run.
 */
GString *tia_report_markdown(const TiaPlan *plan, const TiaOutcome *outcome, gsize limit);

#endif
