#ifndef TIA_PLAN_RECEIVERS_H
#define TIA_PLAN_RECEIVERS_H

#include "plan/program.h"

/* Both add to an array of TiaPlace what it lacks. */

/* A class, and the project's classes that it derives from. */
void tia_lineage_add(TiaProgram *program, TiaPlace class, GArray *classes);

/*
 * A class or a statement, and the classes whose methods can be reached through what it binds: as
 * far as the statement, a factory that it calls, or a constructor names them.
 */
void tia_receivers_add(TiaProgram *program, TiaPlace object, GArray *receivers);

#endif
