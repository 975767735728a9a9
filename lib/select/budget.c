#include "select/budget.h"

/* A level takes some hundred bytes of stack, and a few thousand under the sanitizers. */
#define MAX_DEPTH 1500

TiaBudget tia_budget_of(const TiaSettings *settings)
{
	return (TiaBudget){settings->plan_steps, settings->plan_memory, 0, NULL};
}

static gboolean take(TiaBudget *budget, guint64 *left, guint64 amount, const char *shortage)
{
	if (!budget->shortage && amount > *left)
		budget->shortage = shortage;
	*left -= MIN(amount, *left);
	return !budget->shortage;
}

gboolean tia_budget_work(TiaBudget *budget, guint64 steps)
{
	return take(budget, &budget->steps, steps, "takes more work than tia.planSteps allows");
}

gboolean tia_budget_hold(TiaBudget *budget, guint64 bytes)
{
	return take(budget, &budget->bytes, bytes, "takes more memory than tia.planMemory allows");
}

gboolean tia_budget_enter(TiaBudget *budget)
{
	if (!budget->shortage && budget->depth == MAX_DEPTH)
		budget->shortage = "meets too long a chain of definitions";
	if (!tia_budget_work(budget, 1))
		return FALSE;
	budget->depth++;
	return TRUE;
}

void tia_budget_leave(TiaBudget *budget)
{
	g_assert(budget->depth > 0);
	budget->depth--;
}
