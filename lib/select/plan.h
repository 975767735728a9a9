#ifndef TIA_SELECT_PLAN_H
#define TIA_SELECT_PLAN_H

#include "select/cause.h"
#include "select/change.h"

typedef struct {
	const char *id;
	const char *path;	 /* of its file */
	const TiaCause *cause;	 /* why it runs; NULL if it is safe to skip */
	guint micros;		 /* how long it took last time */
	gboolean has_failed;	 /* the last time that it ran */
	gboolean is_excluded;	 /* the project's own configuration deselects it */
	gboolean has_private_id; /* see TIA_TEST_UNSHOWN_ID */
} TiaChoice;

/* A file that pytest has to collect, even if none of its known tests is selected. */
typedef struct {
	const char *path;
	const TiaCause *cause;
	gboolean may_hold_new_tests; /* otherwise it is there for what importing it does */
} TiaCollect;

/* The tests that a set of changes may affect, each with its reason. It may borrow text from a map.
 */
typedef struct {
	const TiaCause *run_all;  /* why no subset is vouched for, or NULL */
	GArray *choices;	  /* TiaChoice: every known test */
	GArray *collects;	  /* TiaCollect */
	GArray *changes;	  /* TiaChange: how the files differ from what the evidence saw */
	GPtrArray *compiles;	  /* paths that the project's interpreter has yet to compile */
	gboolean needs_discovery; /* new files may hold tests */
	gboolean needs_report;	  /* pytest is to report on coverage, even if no test runs */
	GPtrArray *caveats;	  /* text for the user */
	gboolean is_inferred;	  /* it comes from the code alone */
	gboolean is_by_lines;	  /* it rests on the line coverage of a report alone */
	const char *noun;	  /* what a choice is: "test", "test file" or "benchmark" */
	char *source; /* where the evidence is from, as in "map from 2c8cd3a"; or NULL */
	TiaCauses *causes;
} TiaPlan;

/* An empty plan. */
TiaPlan *tia_plan_new(void);
void tia_plan_free(TiaPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaPlan, tia_plan_free)

static inline TiaChoice *tia_plan_choice(const TiaPlan *plan, guint index)
{
	return &g_array_index(plan->choices, TiaChoice, index);
}

static inline TiaCollect *tia_plan_collect(const TiaPlan *plan, guint index)
{
	return &g_array_index(plan->collects, TiaCollect, index);
}

static inline gboolean tia_choice_runs(const TiaChoice *choice)
{
	return choice->cause && !choice->is_excluded;
}

/* Selects every test, unless an earlier cause already has. */
void tia_plan_select_all(TiaPlan *plan, const TiaCause *cause);
/* id -> cause, for the selected tests. */
GHashTable *tia_plan_causes(const TiaPlan *plan);
/* Adds what `other` selects. Both must come from one map. */
void tia_plan_unite(TiaPlan *plan, const TiaPlan *other);

typedef struct {
	guint selected;
	guint known;
	double selected_seconds;
	double known_seconds;
} TiaTotals;

/* Excluded tests do not count. */
TiaTotals tia_plan_totals(const TiaPlan *plan);
/* Whether pytest has to start: to run tests, look for new ones, check changed code or report. */
gboolean tia_plan_has_work(const TiaPlan *plan);

#endif
