#include "select/plan.h"

TiaPlan *tia_plan_new(void)
{
	TiaPlan *plan = g_new0(TiaPlan, 1);
	plan->noun = "test";
	plan->choices = g_array_new(FALSE, FALSE, sizeof(TiaChoice));
	plan->collects = g_array_new(FALSE, FALSE, sizeof(TiaCollect));
	plan->changes = g_array_new(FALSE, FALSE, sizeof(TiaChange));
	plan->compiles = g_ptr_array_new();
	plan->caveats = g_ptr_array_new_with_free_func(g_free);
	plan->causes = tia_causes_new();
	return plan;
}

void tia_plan_free(TiaPlan *plan)
{
	g_array_unref(plan->choices);
	g_array_unref(plan->collects);
	g_array_unref(plan->changes);
	g_ptr_array_unref(plan->compiles);
	g_ptr_array_unref(plan->caveats);
	tia_causes_free(plan->causes);
	g_free(plan->source);
	g_free(plan);
}

void tia_plan_select_all(TiaPlan *plan, const TiaCause *cause)
{
	if (!plan->run_all)
		plan->run_all = cause;
	for (guint i = 0; i < plan->choices->len; i++)
		if (!tia_plan_choice(plan, i)->cause)
			tia_plan_choice(plan, i)->cause = plan->run_all;
}

/* The copy in `plan` of each cause of `other`. */
static GHashTable *copy_causes(TiaPlan *plan, const TiaPlan *other)
{
	GHashTable *copies = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < other->causes->all->len; i++) {
		TiaCause *cause = other->causes->all->pdata[i];
		TiaCause *copy =
			tia_cause_new(plan->causes, g_hash_table_lookup(copies, cause->from),
				      cause->path, cause->line, "%s", cause->text);
		copy->is_private = cause->is_private;
		g_hash_table_insert(copies, cause, copy);
	}
	return copies;
}

static void unite_changes(TiaPlan *plan, const TiaPlan *other)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < plan->changes->len; i++)
		g_hash_table_add(known, (char *)g_array_index(plan->changes, TiaChange, i).path);
	for (guint i = 0; i < other->changes->len; i++) {
		TiaChange change = g_array_index(other->changes, TiaChange, i);
		change.path = tia_causes_keep(plan->causes, change.path);
		if (!g_hash_table_contains(known, change.path))
			g_array_append_val(plan->changes, change);
	}
}

GHashTable *tia_plan_causes(const TiaPlan *plan)
{
	GHashTable *causes = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		if (choice->cause)
			g_hash_table_insert(causes, (char *)choice->id, (gpointer)choice->cause);
	}
	return causes;
}

void tia_plan_unite(TiaPlan *plan, const TiaPlan *other)
{
	g_autoptr(GHashTable) copies = copy_causes(plan, other);
	g_autoptr(GHashTable) causes = tia_plan_causes(other);
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (!choice->cause)
			choice->cause = g_hash_table_lookup(
				copies, g_hash_table_lookup(causes, choice->id));
	}
	if (other->run_all)
		tia_plan_select_all(plan, g_hash_table_lookup(copies, other->run_all));
	unite_changes(plan, other);
}

TiaTotals tia_plan_totals(const TiaPlan *plan)
{
	TiaTotals totals = {0};
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		if (choice->is_excluded)
			continue;
		double seconds = (double)choice->micros / G_USEC_PER_SEC;
		totals.known++;
		totals.known_seconds += seconds;
		totals.selected += choice->cause != NULL;
		totals.selected_seconds += choice->cause ? seconds : 0;
	}
	return totals;
}

gboolean tia_plan_has_work(const TiaPlan *plan)
{
	return plan->run_all || plan->collects->len || plan->compiles->len ||
	       plan->needs_discovery || plan->needs_report || tia_plan_totals(plan).selected;
}
