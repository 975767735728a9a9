#ifndef TIA_SELECT_COLLECTS_H
#define TIA_SELECT_COLLECTS_H

#include "select/affected.h"
#include "select/plan.h"

#define TIA_UNPROVEN_SKIP                                                                          \
	"was skipped or expected to fail, perhaps on something that is not observed"

/*
 * Lists the files that pytest has to collect for another reason than a selected test. `has_chosen`
 * says which have one, and `for_all` is a reason to collect them all, or NULL.
 */
void tia_list_collects(const TiaAffected *affected, const gboolean *has_chosen,
		       const TiaCause *for_all, TiaPlan *plan);

#endif
