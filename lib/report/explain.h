#ifndef TIA_REPORT_EXPLAIN_H
#define TIA_REPORT_EXPLAIN_H

#include "map/map.h"
#include "select/plan.h"

#include <stdio.h>

/*
 * Says why the tests that `subject` names are selected or safe to skip. For any other file, it says
 * which tests depend on it. `map` may be NULL. Returns FALSE if the subject is unknown to both.
 */
gboolean tia_report_explain(FILE *out, const TiaPlan *plan, const TiaMap *map, const char *subject);

#endif
