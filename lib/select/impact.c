#include "select/analysis.h"

#include <string.h>

static void index_relations(TiaImpact *impact)
{
	impact->relations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < impact->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(impact->map, i);
		if (!tia_fact_is_observation(fact))
			g_hash_table_insert(impact->relations,
					    g_strdup_printf("%d %s", fact->kind, fact->key),
					    GUINT_TO_POINTER(i + 1));
	}
}

static TiaImpact *impact_begin(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings)
{
	TiaImpact *impact = g_new0(TiaImpact, 1);
	impact->map = map;
	impact->inputs = inputs;
	impact->settings = settings;
	impact->plan = tia_plan_new();
	impact->program = tia_program_new(map, inputs, settings);
	impact->budget = tia_program_budget(impact->program);
	impact->watches = tia_watches_new();
	impact->files = g_new0(TiaFileState, map->files->len + 1);
	impact->units = g_new0(TiaMark, map->units->len + 1);
	impact->facts = g_new0(TiaMark, map->facts->len + 1);
	impact->sets = g_new0(TiaMark, tia_map_count_sets(map));
	impact->observed = g_new0(TiaDigest, map->facts->len + 1);
	impact->invalidations = g_new0(const TiaCause *, map->tests->len + 1);
	impact->modules = g_hash_table_new(NULL, NULL);
	impact->module_list = g_ptr_array_new_with_free_func((GDestroyNotify)tia_module_free);
	impact->is_deleted = g_new0(gboolean, map->tests->len + 1);
	impact->suspected = g_hash_table_new(NULL, NULL);
	impact->unreadable = g_array_new(FALSE, FALSE, sizeof(TiaReader));
	impact->class_bits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	impact->member_bits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	impact->declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	impact->libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	impact->spelled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	impact->new_tests = g_ptr_array_new();
	index_relations(impact);
	return impact;
}

static void make_plan(TiaImpact *impact)
{
	/* Tests that are selected can need others, whose selection can reach yet more. */
	do {
		tia_spread_among_tests(impact);
		if (impact->budget->shortage)
			tia_mark_add(
				&impact->everyone,
				tia_hit(tia_plan_cause(impact->plan, NULL, NULL, 0, "planning %s",
						       impact->budget->shortage)));
		tia_judge_tests(impact);
		tia_rule_prerequisites(impact);
	} while (impact->has_news && !impact->budget->shortage);
	/* The passes stay in the map, for a later survey to judge. */
	if (tia_awaits_survey(impact))
		tia_plan_select_all(
			impact->plan,
			tia_plan_cause(impact->plan, impact->unsurveyed, NULL, 0,
				       "what imports now build is not known%s%s",
				       impact->survey_problem ? ": " : "",
				       impact->survey_problem ? impact->survey_problem : ""));
	tia_rule_steps(impact);
	tia_rule_keep_effects(impact);
	tia_rule_red_runs(impact);
	tia_list_collects(impact);
}

TiaImpact *tia_impact_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings)
{
	TiaImpact *impact = impact_begin(map, inputs, settings);
	tia_rule_whole_map(impact);
	tia_rule_files(impact);
	tia_rule_facts(impact);
	tia_rule_state(impact);
	make_plan(impact);
	tia_note_excused(impact);
	if (settings->run_all)
		tia_plan_select_all(impact->plan, tia_plan_cause(impact->plan, NULL, NULL, 0, "%s",
								 settings->run_all));
	return impact;
}

gboolean tia_impact_confirm(TiaImpact *impact, const TiaMap *recorded, const GArray *written)
{
	if (tia_impact_strict(impact))
		tia_impact_confirm(impact->strict, recorded, written);
	TiaMask everyone = impact->everyone.mask;
	/* Its passes are of a state that the map's slots are not of. */
	if (tia_awaits_survey(impact) && tia_map_count_results(recorded))
		tia_mark_add(&impact->everyone, tia_hit(impact->unsurveyed));
	tia_rule_written_facts(impact, written);
	gboolean has_leak = tia_rule_leaks(impact, recorded);
	if (!impact->has_news && !impact->unspread.length && impact->everyone.mask == everyone &&
	    !impact->budget->shortage)
		return has_leak;
	/* The plan can have reasons from elsewhere, as from the other end of a range. */
	TiaPlan *plan = impact->plan;
	g_autoptr(GHashTable) causes = tia_plan_causes(plan);
	make_plan(impact);
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		const TiaCause *earlier = g_hash_table_lookup(causes, choice->id);
		choice->cause = earlier ? earlier : choice->cause;
	}
	return has_leak;
}

void tia_impact_free(TiaImpact *impact)
{
	g_clear_pointer(&impact->parts, g_hash_table_unref);
	g_clear_pointer(&impact->slots, tia_slots_free);
	g_clear_pointer(&impact->strict, tia_impact_free);
	g_clear_pointer(&impact->kept, g_hash_table_unref);
	g_free(impact->repinned);
	g_clear_pointer(&impact->by_name, g_hash_table_unref);
	g_clear_pointer(&impact->importers, g_hash_table_unref);
	g_ptr_array_unref(impact->new_tests);
	g_clear_pointer(&impact->outsiders.packages, g_ptr_array_unref);
	g_clear_pointer(&impact->outsiders.files, g_ptr_array_unref);
	g_hash_table_unref(impact->suspected);
	g_hash_table_unref(impact->spelled);
	g_hash_table_unref(impact->libraries);
	g_hash_table_unref(impact->declared);
	g_hash_table_unref(impact->member_bits);
	g_hash_table_unref(impact->class_bits);
	g_array_unref(impact->unreadable);
	g_clear_pointer(&impact->externals, g_hash_table_unref);
	g_free(impact->is_deleted);
	g_clear_pointer(&impact->attributes, g_hash_table_unref);
	g_queue_clear(&impact->unspread);
	g_hash_table_unref(impact->relations);
	g_ptr_array_unref(impact->module_list);
	g_hash_table_unref(impact->modules);
	g_free(impact->invalidations);
	g_free(impact->observed);
	g_free(impact->sets);
	g_free(impact->facts);
	g_free(impact->units);
	g_free(impact->files);
	tia_watches_free(impact->watches);
	tia_program_free(impact->program);
	tia_plan_free(impact->plan);
	g_free(impact);
}

gboolean tia_next_file_pair(const TiaImpact *impact, TiaFilePair *pair)
{
	const TiaTree *tree = impact->inputs->tree;
	gboolean has_file = pair->next_file < impact->map->files->len;
	gboolean has_entry = pair->next_entry < tree->entries->len;
	int order = has_file && has_entry ? strcmp(tia_map_file(impact->map, pair->next_file)->path,
						   tia_tree_at(tree, pair->next_entry)->path)
					  : 0;
	pair->file = has_file && order <= 0 ? pair->next_file++ : TIA_NO_FILE;
	pair->entry = has_entry && order >= 0 ? tia_tree_at(tree, pair->next_entry++) : NULL;
	return has_file || has_entry;
}

TiaPlan *tia_impact_plan(const TiaImpact *impact)
{
	return impact->plan;
}

GBytes *tia_impact_slots(const TiaImpact *impact)
{
	if (impact->survey)
		return impact->survey->slots;
	gboolean holds = !impact->unsurveyed && !(impact->everyone.mask & TIA_HIT);
	return holds && !impact->map->slots_key_id ? impact->map->slots : NULL;
}
