#ifndef TIA_SELECT_PLAN_H
#define TIA_SELECT_PLAN_H

#include <glib.h>

/* One link of a chain of reasons. The first link is a change; each later one follows from it. */
typedef struct TiaCause TiaCause;
struct TiaCause {
	const TiaCause *from; /* NULL in the first link */
	const char *path;     /* NULL if no file is to blame */
	guint line;	      /* 0 if none is */
	const char *text;
	gboolean is_private; /* its text names something that the commit does not show */
	const char
		*slot; /* the global or member that its text names, which code may have computed */
	const char *owner; /* of that slot, if a survey has it otherwise; see map/slots.h */
};

/* The first link of a chain. */
const TiaCause *tia_cause_origin(const TiaCause *cause);
/* The first link as "path: text". */
char *tia_cause_summary(const TiaCause *cause);
/* Stands for a cause that must not be published. */
#define TIA_PRIVATE_CAUSE "an input that the commit does not hold changed"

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

typedef enum {
	TIA_CHANGE_ADDED,
	TIA_CHANGE_MODIFIED,
	TIA_CHANGE_REMOVED,
} TiaChangeKind;

typedef struct {
	const char *path;
	TiaChangeKind kind;
} TiaChange;

/* The tests that a set of changes may affect, each with its reason. It may borrow text from a map.
 */
typedef struct {
	const TiaCause *run_all;  /* why no subset is vouched for, or NULL */
	GArray *choices;	  /* TiaChoice: every known test */
	GArray *collects;	  /* TiaCollect */
	GArray *changes;	  /* TiaChange: how the files differ from what the evidence saw */
	GPtrArray *compiles;	  /* paths that the project's interpreter has yet to compile */
	gboolean needs_discovery; /* new files may hold tests */
	GPtrArray *caveats;	  /* text for the user */
	gboolean is_inferred;	  /* it comes from the code alone */
	gboolean is_by_lines;	  /* it rests on the line coverage of a report alone */
	const char *noun;	  /* what a choice is: "test", "test file" or "benchmark" */
	char *source; /* where the evidence is from, as in "map from 2c8cd3a"; or NULL */

	GPtrArray *causes;
	GStringChunk *strings;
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

/* A copy of `text` that lives as long as the plan. */
const char *tia_plan_keep(TiaPlan *plan, const char *text);
TiaCause *tia_plan_cause(TiaPlan *plan, const TiaCause *from, const char *path, guint line,
			 const char *format, ...) G_GNUC_PRINTF(5, 6);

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
/* Whether pytest has to start: to run tests, to look for new ones or to check changed code. */
gboolean tia_plan_has_work(const TiaPlan *plan);

#endif
