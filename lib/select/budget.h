#ifndef TIA_SELECT_BUDGET_H
#define TIA_SELECT_BUDGET_H

#include "select/settings.h"

/*
 * What one analysis may still use. It is counted, not measured, so that every machine gives the
 * same answer. Once it is spent, the analysis is incomplete, and vouches for no test.
 */
typedef struct {
	guint64 steps;
	guint64 bytes; /* beyond the map and the outlines, which grow only as the project does */
	guint depth;   /* of the recursion under way */
	const char *shortage; /* what ran out first, in words for the user; or NULL */
} TiaBudget;

TiaBudget tia_budget_of(const TiaSettings *settings);

/* These return whether the analysis may go on. */
gboolean tia_budget_work(TiaBudget *budget, guint64 steps);
gboolean tia_budget_hold(TiaBudget *budget, guint64 bytes);
/* A step that can recur. If it returns TRUE, tia_budget_leave() must follow. */
gboolean tia_budget_enter(TiaBudget *budget);
void tia_budget_leave(TiaBudget *budget);

#endif
