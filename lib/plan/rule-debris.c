/* What the tests of a run have newly left behind selects the tests that can come upon it. */

#include "plan/analysis.h"

void tia_rule_written_facts(TiaImpact *impact, const GArray *written)
{
	for (guint i = 0; i < written->len; i++) {
		guint index = g_array_index(written, guint, i);
		const TiaCause *cause =
			tia_plan_cause(impact->plan, NULL, tia_map_fact(impact->map, index)->key, 0,
				       "was written while the tests ran");
		impact->has_news |= tia_mark_add(&impact->facts[index], tia_hit(cause)) != 0;
	}
}

/* `session` has the facts that were read before any test could set it, or is NULL. */
static void mark_variable(TiaImpact *impact, const GPtrArray *session, const char *name,
			  TiaMark mark)
{
	for (guint i = 0; i < impact->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(impact->map, i);
		if (fact->kind == TIA_FACT_VARIABLE &&
		    (g_pattern_match_simple(fact->key, name) ||
		     g_str_equal(fact->key, TIA_VARIABLE_NAMES)) &&
		    !(session && g_ptr_array_find((GPtrArray *)session, fact, NULL)))
			impact->has_news |= tia_mark_add(&impact->facts[i], mark) != 0;
	}
}

void tia_rule_variable(TiaImpact *impact, const char *name, TiaMark mark)
{
	mark_variable(impact, NULL, name, mark);
}

/* Returns whether the map knows what was left changed. */
static gboolean mark_leak(TiaImpact *impact, const GPtrArray *session, const TiaFact *leak)
{
	const char *name;
	g_autofree char *path = tia_touched_path(leak->key, &name);
	if (!path || (*path && tia_map_find_file(impact->map, path) == TIA_NO_FILE))
		return FALSE;
	TiaCause *cause = tia_plan_cause(impact->plan, NULL, *path ? path : NULL, 0,
					 "%s is now left changed by a test", name);
	cause->is_private = (leak->flags & TIA_FACT_PRIVATE_KEY) != 0;
	TiaMark mark = tia_hit(cause);
	if (*path)
		tia_mark_symbol(impact, tia_module_at(impact, path), name, mark);
	else if (*name == '$')
		mark_variable(impact, session, name + 1, mark);
	else
		tia_mark_add(&impact->everyone, mark);
	return TRUE;
}

gboolean tia_rule_leaks(TiaImpact *impact, const TiaMap *recorded)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) before = tia_map_facts(impact->map, impact->map->session);
	for (guint i = 0; i < before->len; i++) {
		const TiaFact *fact = before->pdata[i];
		if (fact->kind == TIA_FACT_TOUCHES)
			g_hash_table_add(known, (char *)fact->key);
	}
	gboolean has_leak = FALSE;
	g_autoptr(GPtrArray) now = tia_map_facts(recorded, recorded->session);
	for (guint i = 0; i < now->len; i++) {
		const TiaFact *fact = now->pdata[i];
		if (fact->kind == TIA_FACT_TOUCHES && !g_hash_table_contains(known, fact->key))
			has_leak |= mark_leak(impact, before, fact);
	}
	return has_leak;
}
