#ifndef TIA_PLAN_EFFECTS_H
#define TIA_PLAN_EFFECTS_H

#include "plan/program.h"
#include "plan/rules.h"

/* Stands among the touched objects for the lists that __subclasses__() gives. */
#define TIA_TOUCHES_SUBCLASSES ":__subclasses__"
/* Starts the unbounded effect of a unit that the budget did not reach. Its shortage follows. */
#define TIA_UNANALYSED "code whose analysis "

/* What evaluating a unit at import changes, besides the names that it binds. */
typedef struct {
	GHashTable
		*touched; /* "path:name" of objects; the name can be a pattern, or "Class.member" */
	char *unbounded;  /* the first call or assignment whose effect nothing bounds, or NULL */
} TiaEffects;

/*
 * `ran` holds a TiaPlace for each function that is known to run with the unit. With `follow_calls`,
 * so does each one that it is seen to call, on whichever path.
 */
TiaEffects *tia_effects_find(TiaProgram *program, const TiaRules *rules, TiaPlace place,
			     const GArray *ran, gboolean follow_calls);
void tia_effects_free(TiaEffects *effects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaEffects, tia_effects_free)

/* Stores the effects of each unit in a map that was recorded in `world`. */
void tia_effects_annotate(TiaMap *map, TiaWorld *world, const TiaRules *rules);

#endif
