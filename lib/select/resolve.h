#ifndef TIA_SELECT_RESOLVE_H
#define TIA_SELECT_RESOLVE_H

#include "select/program.h"

typedef enum {
	TIA_STEP_NAME,	 /* it reads `name` in `source`, on its way or at its end */
	TIA_STEP_SOURCE, /* it passes through the module `source` */
	/* The rest are ends, with the attributes that remain in `rest`. */
	TIA_STEP_OBJECT, /* `name` in `source`, bound by `unit`, or by none */
	TIA_STEP_MODULE, /* the names of `source` that match the pattern `name`; NULL for itself */
	TIA_STEP_EXTERNAL, /* the whole dotted `name`, outside the project: "builtins.len" */
	TIA_STEP_UNKNOWN,  /* an object that is only known at run time */
} TiaStepKind;

/* One step in following a dotted name. Its text lasts only for the call that it is passed to. */
typedef struct {
	TiaStepKind kind;
	TiaSource *source;
	const char *name;
	guint unit;
	char **rest;
} TiaStep;

typedef void (*TiaStepFunc)(const TiaStep *step, gpointer data);

/*
 * Follows a chain (see TiaRef) through imports and aliases to each thing that it can mean.
 * `class_unit` is the class in whose body it stands, or TIA_NO_UNIT. Once the program's budget is
 * spent, there are no steps.
 */
void tia_resolve(TiaProgram *program, TiaSource *source, guint class_unit, const char *chain,
		 TiaStepFunc func, gpointer data);

/* The same for a name in the head of a unit. */
void tia_resolve_in_head(TiaProgram *program, TiaPlace place, const char *chain, TiaStepFunc func,
			 gpointer data);

/* The unit that an OBJECT step ends at, or NULL. */
const TiaUnit *tia_step_unit(const TiaStep *step);

/* Whether the statement that binds an object takes it from a library's call of that sort. */
gboolean tia_object_is_made_by(TiaProgram *program, const TiaStep *object,
			       gboolean (*is_wanted)(const char *name));

/* Whether a name in the head of a unit can be a library's of that sort, and whether it has to. */
gboolean tia_name_may_be(TiaProgram *program, TiaPlace place, const char *chain,
			 gboolean (*is_wanted)(const char *name));
gboolean tia_name_must_be(TiaProgram *program, TiaPlace place, const char *chain,
			  gboolean (*is_wanted)(const char *name));

/* The last component of a chain or dotted name, borrowed. */
const char *tia_chain_last(const char *chain);

#endif
