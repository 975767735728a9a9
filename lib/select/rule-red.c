/* A run that pytest failed without failing a test is made again, until it passes. */

#include "select/analysis.h"

#include "map/red.h"

static void select_part(TiaImpact *impact, const TiaRedRun *red, const TiaCause *cause)
{
	TiaPlan *plan = impact->plan;
	g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < red->tests->len; i++)
		g_hash_table_add(ids, red->tests->pdata[i]);
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (!choice->cause && g_hash_table_contains(ids, choice->id))
			choice->cause = cause;
	}
	/* The culprit may be what a file does when it is imported. */
	for (guint i = 0; i < impact->map->files->len; i++)
		if (tia_map_file(impact->map, i)->flags & TIA_FILE_TESTS &&
		    !impact->files[i].kept_for)
			impact->files[i].kept_for = cause;
}

void tia_rule_red_runs(TiaImpact *impact)
{
	const TiaMap *map = impact->map;
	for (guint i = 0; i < map->reds->len; i++) {
		const TiaRedRun *red = tia_map_red(map, i);
		if (!tia_red_applies(red, impact->inputs->observe(impact->inputs, TIA_FACT_OPTIONS,
								  TIA_VERDICT_OPTIONS)))
			continue;
		const TiaCause *cause = tia_plan_cause(
			impact->plan, NULL, NULL, 0, "%s",
			red->kind == TIA_RED_FILES ? "a file could not be collected last time"
						   : TIA_RED_CAUSE);
		if (red->kind == TIA_RED_SUITE)
			tia_plan_select_all(impact->plan, cause);
		else
			select_part(impact, red, cause);
	}
}
