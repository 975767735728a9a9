#include "select/plan.h"

#include <string.h>

const TiaCause *tia_cause_origin(const TiaCause *cause)
{
	while (cause->from)
		cause = cause->from;
	return cause;
}

char *tia_cause_summary(const TiaCause *cause)
{
	cause = tia_cause_origin(cause);
	return cause->path ? g_strconcat(cause->path, ": ", cause->text, NULL)
			   : g_strdup(cause->text);
}

TiaPlan *tia_plan_new(void)
{
	TiaPlan *plan = g_new0(TiaPlan, 1);
	plan->noun = "test";
	plan->choices = g_array_new(FALSE, FALSE, sizeof(TiaChoice));
	plan->collects = g_array_new(FALSE, FALSE, sizeof(TiaCollect));
	plan->changes = g_array_new(FALSE, FALSE, sizeof(TiaChange));
	plan->compiles = g_ptr_array_new();
	plan->caveats = g_ptr_array_new_with_free_func(g_free);
	plan->causes = g_ptr_array_new_with_free_func(g_free);
	plan->strings = g_string_chunk_new(1 << 16);
	return plan;
}

void tia_plan_free(TiaPlan *plan)
{
	g_array_unref(plan->choices);
	g_array_unref(plan->collects);
	g_array_unref(plan->changes);
	g_ptr_array_unref(plan->compiles);
	g_ptr_array_unref(plan->caveats);
	g_ptr_array_unref(plan->causes);
	g_string_chunk_free(plan->strings);
	g_free(plan->source);
	g_free(plan);
}

const char *tia_plan_keep(TiaPlan *plan, const char *text)
{
	return text ? g_string_chunk_insert_const(plan->strings, text) : NULL;
}

TiaCause *tia_plan_cause(TiaPlan *plan, const TiaCause *from, const char *path, guint line,
			 const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	TiaCause *cause = g_new(TiaCause, 1);
	*cause = (TiaCause){
		from, tia_plan_keep(plan, path), line, tia_plan_keep(plan, text), FALSE, NULL,
		NULL};
	g_ptr_array_add(plan->causes, cause);
	return cause;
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
	for (guint i = 0; i < other->causes->len; i++) {
		TiaCause *cause = other->causes->pdata[i];
		TiaCause *copy = tia_plan_cause(plan, g_hash_table_lookup(copies, cause->from),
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
		change.path = tia_plan_keep(plan, change.path);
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
	       plan->needs_discovery || tia_plan_totals(plan).selected;
}
