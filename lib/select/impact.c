#include "select/impact.h"

#include "select/advance.h"
#include "select/choose.h"
#include "select/excuses.h"

struct TiaImpact {
	TiaProgram *program;
	TiaDifferences *differences;
	TiaAffected *affected;
	TiaPlan *plan;
	TiaImpact *strict; /* the same under strict_settings; NULL until those make a difference */
	TiaSettings strict_settings;
	guint64 excuse;
	const TiaCause **wanted_tests; /* see tia_impact_want(); NULL until then */
	const TiaCause **wanted_files;
};

static void describe_differences(const TiaImpact *impact)
{
	const TiaDifferences *differences = impact->differences;
	TiaPlan *plan = impact->plan;
	g_array_append_vals(plan->changes, differences->changes->data, differences->changes->len);
	for (guint i = 0; i < differences->caveats->len; i++)
		g_ptr_array_add(plan->caveats, g_strdup(differences->caveats->pdata[i]));
	char *caveat = tia_excused_caveat(impact->affected);
	if (caveat)
		g_ptr_array_add(plan->caveats, caveat);
}

TiaImpact *tia_impact_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings)
{
	TiaImpact *impact = g_new0(TiaImpact, 1);
	TiaPlan *plan = impact->plan = tia_plan_new();
	impact->program = tia_program_new(map, inputs, settings);
	TiaGivens given = {map, inputs, settings, impact->program, plan->causes};

	impact->differences = tia_find_differences(given);
	impact->affected = tia_find_affected(impact->differences);
	tia_choose_tests(impact->affected, plan);

	describe_differences(impact);
	if (settings->run_all)
		tia_plan_select_all(
			plan, tia_cause_new(plan->causes, NULL, NULL, 0, "%s", settings->run_all));
	return impact;
}

void tia_impact_free(TiaImpact *impact)
{
	g_clear_pointer(&impact->strict, tia_impact_free);
	g_free(impact->wanted_tests);
	g_free(impact->wanted_files);
	tia_affected_free(impact->affected);
	tia_differences_free(impact->differences);
	tia_program_free(impact->program);
	tia_plan_free(impact->plan);
	g_free(impact);
}

/* Returns the impact itself if no setting has left a test out. */
static TiaImpact *strict_of(TiaImpact *impact)
{
	const TiaGivens *given = &impact->differences->given;
	if (!impact->strict && (impact->excuse = tia_excuse_in_use(impact->differences))) {
		impact->strict_settings = tia_strict_settings(given->settings);
		impact->strict =
			tia_impact_new(given->map, given->inputs, &impact->strict_settings);
	}
	return impact->strict ? impact->strict : impact;
}

/* What is only wanted stays out of impact->affected, so that it keeps its pass. */
static void choose_again(const TiaImpact *impact)
{
	const TiaMap *map = impact->differences->given.map;
	TiaAffected all = *impact->affected;
	g_autofree const TiaCause **tests = all.tests =
		g_memdup2(all.tests, (map->tests->len + 1) * sizeof(gpointer));
	g_autofree TiaAffectedFile *files = all.files =
		g_memdup2(all.files, (map->files->len + 1) * sizeof *all.files);
	for (guint i = 0; impact->wanted_tests && i < map->tests->len; i++)
		tests[i] = tests[i] ? tests[i] : impact->wanted_tests[i];
	for (guint i = 0; impact->wanted_files && i < map->files->len; i++)
		files[i].reopened = files[i].reopened ? files[i].reopened : impact->wanted_files[i];
	/* The plan can have reasons from elsewhere, as from the other end of a range. */
	TiaPlan *plan = impact->plan;
	g_autoptr(GHashTable) causes = tia_plan_causes(plan);
	tia_choose_tests(&all, plan);
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		const TiaCause *earlier = g_hash_table_lookup(causes, choice->id);
		choice->cause = earlier ? earlier : choice->cause;
	}
}

gboolean tia_impact_confirm(TiaImpact *impact, const TiaMap *recorded, const GArray *written)
{
	if (strict_of(impact) != impact)
		tia_impact_confirm(impact->strict, recorded, written);
	gboolean has_left;
	if (tia_affected_add_run(impact->affected, recorded, written, &has_left))
		choose_again(impact);
	return has_left;
}

gboolean tia_impact_skips_a_reader(const TiaImpact *impact, const TiaMap *recorded)
{
	const TiaMap *map = impact->differences->given.map;
	g_autofree const TiaCause **readers = tia_find_readers(impact->differences, recorded);
	g_autoptr(GHashTable) selected = tia_plan_causes(impact->plan);
	for (guint i = 0; i < map->tests->len; i++)
		if (readers[i] && tia_map_test(map, i)->status != TIA_TEST_EXCLUDED &&
		    !impact->affected->is_deleted[i] &&
		    !g_hash_table_contains(selected, tia_map_test(map, i)->id))
			return TRUE;
	return FALSE;
}

TiaWants tia_wants_new(const char *reason)
{
	return (TiaWants){reason, g_hash_table_new(g_str_hash, g_str_equal),
			  g_hash_table_new(g_str_hash, g_str_equal)};
}

void tia_wants_clear(TiaWants *wants)
{
	g_hash_table_unref(wants->tests);
	g_hash_table_unref(wants->files);
}

gboolean tia_impact_want(TiaImpact *impact, const TiaWants *wants)
{
	const TiaMap *map = impact->differences->given.map;
	if (!impact->wanted_tests) {
		impact->wanted_tests = g_new0(const TiaCause *, map->tests->len + 1);
		impact->wanted_files = g_new0(const TiaCause *, map->files->len + 1);
	}
	const TiaCause *cause =
		tia_cause_new(impact->plan->causes, NULL, NULL, 0, "%s", wants->reason);
	gboolean has_grown = FALSE;
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (!impact->wanted_tests[i] && test->status != TIA_TEST_EXCLUDED &&
		    g_hash_table_contains(wants->tests, test->id)) {
			impact->wanted_tests[i] = cause;
			has_grown = TRUE;
		}
	}
	for (guint i = 0; i < map->files->len; i++)
		if (!impact->wanted_files[i] &&
		    g_hash_table_contains(wants->files, tia_map_file(map, i)->path)) {
			impact->wanted_files[i] = cause;
			has_grown = TRUE;
		}
	/* With other files collected, one that is there for its imports might be left out. */
	for (guint i = 0; has_grown && i < impact->plan->collects->len; i++) {
		const TiaCollect *collect = tia_plan_collect(impact->plan, i);
		guint file = tia_map_find_file(map, collect->path);
		if (file != TIA_NO_FILE && !impact->wanted_files[file])
			impact->wanted_files[file] = collect->cause;
	}
	if (has_grown)
		choose_again(impact);
	return has_grown;
}

gboolean tia_impact_find_heirs(const TiaImpact *impact, const GArray *heirlooms, GHashTable *ids)
{
	const TiaMap *map = impact->differences->given.map;
	gboolean is_kept;
	g_autofree gboolean *heirs = tia_find_heirs(impact->differences, heirlooms, &is_kept);
	for (guint i = 0; i < map->tests->len; i++)
		if (heirs[i])
			g_hash_table_add(ids, (char *)tia_map_test(map, i)->id);
	return is_kept;
}

gboolean tia_impact_has_other_database(const TiaImpact *impact)
{
	return impact->affected->has_other_database;
}

TiaPlan *tia_impact_plan(const TiaImpact *impact)
{
	return impact->plan;
}

GBytes *tia_impact_slots(const TiaImpact *impact)
{
	return impact->affected->slots;
}

TiaMap *tia_impact_advance(TiaImpact *impact)
{
	const TiaImpact *strict = strict_of(impact);
	return tia_advance_map(impact->affected, strict->affected, impact->excuse);
}
