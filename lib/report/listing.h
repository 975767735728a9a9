#ifndef TIA_REPORT_LISTING_H
#define TIA_REPORT_LISTING_H

#include "plan/plan.h"
#include "repo/json.h"

/* A plan for programs to read. */

/*
 * The ids of the selected tests in the plan's order, after the path of each file that may hold new
 * ones. With `with_rest`, the skipped tests follow. The strings are borrowed.
 */
GPtrArray *tia_report_list(const TiaPlan *plan, gboolean with_rest);

/*
 * The same as arguments for a pytest that starts in the directory `prefix` ("" or "sub/"). Unless
 * the order matters, a file stands for its tests where all are selected.
 */
GPtrArray *tia_report_arguments(const TiaPlan *plan, const char *prefix, gboolean is_ordered,
				gboolean with_rest);

json_t *tia_report_json(const TiaPlan *plan, gboolean with_rest);

#endif
