#ifndef TIA_PLAN_RECEIVERS_H
#define TIA_PLAN_RECEIVERS_H

#include "plan/program.h"

/* A TiaPlace for each member of that name, in a class and the project's classes above it. */
GArray *tia_inherited_members(TiaProgram *program, TiaPlace class, const char *name);

/*
 * Adds to an array of TiaPlace, if it lacks them, a class or a statement, and the classes whose
 * methods can be reached through what it binds: as far as the statement, a factory that it calls,
 * or a constructor names them.
 */
void tia_receivers_add(TiaProgram *program, TiaPlace object, GArray *receivers);

/* Whether a class derives from `type`. */
gboolean tia_is_metaclass(TiaProgram *program, TiaPlace class);

#endif
