#include "plan/analysis.h"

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

static TiaImpact *impact_begin(const TiaMap *map, TiaWorld *world, const TiaRules *rules)
{
	TiaImpact *impact = g_new0(TiaImpact, 1);
	impact->map = map;
	impact->world = world;
	impact->rules = rules;
	impact->plan = tia_plan_new();
	impact->program = tia_program_new(map, world, rules);
	impact->budget = tia_program_budget(impact->program);
	impact->watches = tia_watches_new(impact->plan);
	impact->files = g_new0(TiaFileState, map->files->len + 1);
	impact->units = g_new0(TiaMark, map->units->len + 1);
	impact->facts = g_new0(TiaMark, map->facts->len + 1);
	impact->sets = g_new0(TiaMark, tia_map_count_sets(map));
	impact->observed = g_new0(TiaDigest, map->facts->len + 1);
	impact->invalidations = g_new0(const TiaCause *, map->tests->len + 1);
	impact->modules = g_hash_table_new(NULL, NULL);
	impact->module_list = g_ptr_array_new_with_free_func((GDestroyNotify)tia_module_free);
	impact->computed = g_array_new(FALSE, FALSE, sizeof(TiaReader));
	impact->unreadable = g_array_new(FALSE, FALSE, sizeof(TiaReader));
	impact->class_bits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	impact->member_bits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	impact->declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	impact->libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	impact->spelled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	impact->abstract = g_hash_table_new(g_str_hash, g_str_equal);
	impact->new_tests = g_ptr_array_new();
	index_relations(impact);
	return impact;
}

/* An analysis that was cut short vouches for no test, and has foreseen no import to its end. */
static void give_up(TiaImpact *impact)
{
	tia_mark_add(&impact->everyone,
		     tia_hit(tia_plan_cause(impact->plan, NULL, NULL, 0, "planning %s",
					    impact->budget->shortage)));
	for (guint i = 0; i < impact->module_list->len; i++)
		((TiaModule *)impact->module_list->pdata[i])->is_foreseen = TRUE;
	tia_judge_tests(impact);
}

static void make_plan(TiaImpact *impact)
{
	do {
		tia_spread(impact);
		tia_judge_tests(impact);
	} while (tia_rule_import_checks(impact));
	/* Tests that are selected can need others, whose selection can reach yet more. */
	for (;;) {
		tia_rule_prerequisites(impact);
		if (!tia_spread_among_tests(impact))
			break;
		tia_judge_tests(impact);
	}
	if (impact->budget->shortage)
		give_up(impact);
	tia_rule_steps(impact);
	tia_rule_keep_effects(impact);
	tia_rule_red_runs(impact);
	tia_list_collects(impact);
}

TiaImpact *tia_impact_new(const TiaMap *map, TiaWorld *world, const TiaRules *rules)
{
	TiaImpact *impact = impact_begin(map, world, rules);
	tia_rule_whole_map(impact);
	tia_rule_files(impact);
	tia_rule_facts(impact);
	make_plan(impact);
	tia_note_excused(impact);
	if (rules->run_all)
		tia_plan_select_all(impact->plan, tia_plan_cause(impact->plan, NULL, NULL, 0, "%s",
								 rules->run_all));
	return impact;
}

gboolean tia_impact_confirm(TiaImpact *impact, const TiaMap *recorded, const GArray *written)
{
	if (tia_impact_strict(impact))
		tia_impact_confirm(impact->strict, recorded, written);
	TiaMask everyone = impact->everyone.mask;
	tia_rule_confirm(impact, recorded);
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
	g_clear_pointer(&impact->collected, g_hash_table_unref);
	g_clear_pointer(&impact->strict, tia_impact_free);
	g_free(impact->repinned);
	g_clear_pointer(&impact->scanned, g_hash_table_unref);
	g_clear_pointer(&impact->importers, g_hash_table_unref);
	g_ptr_array_unref(impact->new_tests);
	g_clear_pointer(&impact->outsiders.packages, g_ptr_array_unref);
	g_clear_pointer(&impact->outsiders.files, g_ptr_array_unref);
	g_hash_table_unref(impact->abstract);
	g_hash_table_unref(impact->spelled);
	g_hash_table_unref(impact->libraries);
	g_hash_table_unref(impact->declared);
	g_hash_table_unref(impact->member_bits);
	g_hash_table_unref(impact->class_bits);
	g_array_unref(impact->unreadable);
	g_array_unref(impact->computed);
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
	const TiaTree *tree = impact->world->tree;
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
