#ifndef TIA_SELECT_CHOOSE_H
#define TIA_SELECT_CHOOSE_H

/* The third step of selection: which tests run, and which files pytest has to collect. */

#include "select/affected.h"
#include "select/plan.h"

/* Among the patterns of tests that always run, this comes before an id that the user has given. */
#define TIA_NAMED_PREFIX "id:"

/* Rebuilds the choices of a plan that owns the causes of `affected`. An earlier run_all stays. */
void tia_choose_tests(const TiaAffected *affected, TiaPlan *plan);

#endif
