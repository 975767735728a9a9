#ifndef TIA_SELECT_CHOOSE_H
#define TIA_SELECT_CHOOSE_H

/* The third step of selection: which tests run, and which files pytest has to collect. */

#include "select/affected.h"
#include "select/plan.h"

/* Fills in a plan that owns the causes of `affected`. It keeps only its reason to run all. */
void tia_choose_tests(const TiaAffected *affected, TiaPlan *plan);

#endif
