#ifndef TIA_REPORT_RUN_H
#define TIA_REPORT_RUN_H

#include "run/query.h"
#include "run/run.h"

/*
 * tia_report_markdown() for others to read, without what the commit does not show. `run` is NULL if
 * the tests were only listed. `seconds` are those of tia_run_seconds().
 */
GString *tia_report_run(const TiaSelection *selection, const TiaPlan *plan, const TiaRun *run,
			double seconds, gsize limit);

#endif
