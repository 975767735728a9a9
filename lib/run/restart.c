#include "run/restart.h"

#include "base/error.h"
#include "select/left-state.h"

GHashTable *tia_restart_doubt(const TiaSelection *selection, const TiaJob *job,
			      const TiaRecording *recording)
{
	TiaTotals totals = tia_plan_totals(selection->plan);
	if (!selection->impact || !g_hash_table_size(job->pruned) ||
	    totals.selected > totals.known / 2)
		return NULL;
	g_autoptr(GHashTable) left =
		tia_find_new_left_state(selection->evidence->map, recording->map);
	if (!g_hash_table_size(left) ||
	    !tia_impact_skips_a_reader(selection->impact, recording->map))
		return NULL;
	g_autoptr(GHashTable) no_tests = g_hash_table_new(g_str_hash, g_str_equal);
	const TiaWants wants = {"may fill a cache as it is collected", no_tests, job->pruned};
	return tia_impact_want(selection->impact, &wants) ? g_steal_pointer(&left) : NULL;
}

void tia_restart_remember(TiaMap *map, GHashTable *left)
{
	g_autoptr(GArray) deps = g_array_new(FALSE, FALSE, sizeof(TiaDep));
	GHashTableIter each;
	g_hash_table_iter_init(&each, left);
	for (gpointer fact; g_hash_table_iter_next(&each, NULL, &fact);) {
		TiaDep dep = tia_map_copy_fact(map, fact);
		g_array_append_val(deps, dep);
	}
	map->session = tia_map_join(map, map->session, tia_map_add_set(map, deps));
}

void tia_restart_notice(const char *why, const TiaPlan *plan, GHashTable *before)
{
	const TiaChoice *first = NULL;
	guint count = 0;
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		if (tia_choice_runs(choice) && !g_hash_table_contains(before, choice->id) &&
		    !count++)
			first = choice;
	}
	if (!first) {
		tia_notice("%s", why);
		return;
	}
	g_autofree char *reason = tia_cause_summary(first->cause);
	tia_notice("%s\n%4u  more, such as %s: %s", why, count, first->id, reason);
}
