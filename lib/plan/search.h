#ifndef TIA_PLAN_SEARCH_H
#define TIA_PLAN_SEARCH_H

/* The search for the effects of one unit. search.c follows its calls. */

#include "plan/effects.h"
#include "plan/resolve.h"

typedef struct {
	TiaProgram *program;
	const TiaRules *rules;
	TiaEffects *effects;
	gboolean follow_calls;
	gboolean counts_subclasses;
	gboolean mutates;	/* some code changes an object that it did not name */
	gboolean calls_methods; /* some code calls a method of one, which can do the same */
	gboolean lends;		/* some code calls a library, which may change what it is given */
	GArray *functions;	/* TiaPlace: those that run, in the order found */
	GHashTable *seen;    /* their TiaUnit, that of each base looked at, and each touched head */
	GArray *receivers;   /* TiaPlace: the classes that the objects at hand may have */
	GHashTable *methods; /* name of one called on such an object -> TiaRefFlags */
	GHashTable *members; /* name of such an object's attribute -> whether its value is changed,
				or only has a method called */
	GHashTable *assigned; /* the names of attributes that are set on objects from elsewhere */
} TiaSearch;

/* A name, where it is used. */
typedef struct {
	TiaSearch *search;
	TiaPlace place;
	const TiaUsage *usage;
	const TiaRef *ref;
	gboolean in_head; /* code at import is held to a stricter standard than functions */
} TiaUse;

/* A statement has no body: what it leaves to run later is in its head. */
const TiaUsage *tia_search_usage(TiaPlace place, gboolean in_head);
/* Calls `func` with a TiaUse for each step of each name that the head or the body evaluates. */
void tia_search_uses(TiaSearch *search, TiaPlace place, gboolean in_head, TiaStepFunc func);

/* These add to the functions that run. */
void tia_search_add_function(TiaSearch *search, TiaPlace place);
void tia_search_add_members(TiaSearch *search, TiaPlace class, const char *const *names);
/* `method` is NULL for a call of the object itself. */
void tia_search_call(const TiaUse *use, const TiaStep *step, const char *method);
void tia_search_unknown_call(const TiaUse *use, const TiaStep *step);
/* Those methods of the receivers whose names have been called so far. */
void tia_search_noted_methods(TiaSearch *search);

#endif
