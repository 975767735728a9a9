#ifndef TIA_RUN_SCHEDULE_H
#define TIA_RUN_SCHEDULE_H

#include "run/query.h"

/* When everything runs whatever the map says: tia.fullBranch and tia.maxAge. */

/* For the commit on `branch` (may be NULL), with the plan that `map` (likewise) has given. */
gboolean tia_schedule_apply(const TiaProject *project, const TiaMap *map, const char *branch,
			    TiaPlan *plan, GError **error);

/* The same for the branch that is checked out, or that CI is building on a detached HEAD. */
gboolean tia_schedule_apply_here(const TiaSelection *selection, GError **error);

#endif
