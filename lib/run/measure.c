#include "run/measure.h"

#include "base/path.h"
#include "git/key.h"
#include "inputs/layouts.h"
#include "map/traces.h"
#include "run/lost-lines.h"
#include "run/trace-orders.h"

#include <string.h>

#define UNKNOWN "its coverage is not known"

static void read_wish(const char *const *words, int *wish)
{
	for (; words && *words; words++)
		if (g_str_equal(*words, "--no-cov"))
			*wish = -1;
		else if (!*wish &&
			 (g_str_equal(*words, "--cov") || g_str_has_prefix(*words, "--cov=") ||
			  (g_str_equal(tia_path_name(*words), "coverage") &&
			   g_strcmp0(words[1], "run") == 0)))
			*wish = 1;
}

int tia_measure_wish(const TiaProject *project, const TiaPytestOptions *options)
{
	int wish = 0;
	const char *added = g_getenv("PYTEST_ADDOPTS");
	g_auto(GStrv) words = NULL;
	if (added && g_shell_parse_argv(added, NULL, &words, NULL))
		read_wish((const char *const *)words, &wish);
	read_wish((const char *const *)project->command, &wish);
	read_wish((const char *const *)options->arguments->pdata, &wish);
	return wish;
}

gboolean tia_measure_is_expected(const TiaProject *project, const TiaPytestOptions *options,
				 const TiaMap *map)
{
	int wish = tia_measure_wish(project, options);
	return wish ? wish > 0 : map->measured.is_default;
}

static gboolean is_narrowed(const TiaMap *map, const TiaPytestOptions *options)
{
	if (!options->narrows || options->filters || options->splits_files)
		return options->narrows || options->filters;
	for (guint i = 0; i < options->arguments->len; i++)
		if (g_str_has_prefix(options->arguments->pdata[i], "--ignore"))
			return TRUE;
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		gboolean is_named = !(file->flags & TIA_FILE_TESTS);
		for (guint j = 0; !is_named && j < options->paths->len; j++)
			is_named = tia_path_below(options->paths->pdata[j], file->path) != NULL;
		if (!is_named)
			return TRUE;
	}
	return FALSE;
}

/* The TiaTest of each choice that is left out, or else of each that runs. */
static GPtrArray *tests_of(const TiaMap *map, const TiaPlan *part, gboolean are_left_out)
{
	GPtrArray *tests = g_ptr_array_new();
	g_autoptr(GHashTable) by_id = tia_map_tests_by_id(map);
	for (guint i = 0; i < part->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(part, i);
		TiaTest *test = g_hash_table_lookup(by_id, choice->id);
		if (test && !choice->is_excluded && (choice->cause == NULL) == are_left_out)
			g_ptr_array_add(tests, test);
	}
	return tests;
}

static GHashTable *uncollected_files(const TiaMeasure *measure)
{
	const TiaPlan *plan = tia_impact_plan(measure->impact);
	GHashTable *paths = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; !measure->is_narrowed && i < measure->map->files->len; i++)
		if (tia_map_file(measure->map, i)->flags & TIA_FILE_TESTS)
			g_hash_table_add(paths, (char *)tia_map_file(measure->map, i)->path);
	for (guint i = 0; i < plan->collects->len; i++)
		g_hash_table_remove(paths, tia_plan_collect(plan, i)->path);
	for (guint i = 0; i < plan->choices->len; i++)
		if (tia_plan_choice(plan, i)->cause)
			g_hash_table_remove(paths, tia_plan_choice(plan, i)->path);
	return paths;
}

/* Whether a trace leads to an import that has none, and that nothing walked so far makes. */
static gboolean needs_import(TiaTraceWalk *walk, const TiaTrace *trace)
{
	guint before = walk->n_unknown;
	tia_trace_walk(walk, trace);
	return walk->n_unknown > before;
}

static gboolean needs_own_import(TiaTraceWalk *walk, const TiaTrace *trace)
{
	gboolean needs = FALSE;
	for (guint i = 0; trace && i < trace->count; i++)
		if (trace->parts[i]->kind == TIA_TRACE_IMPORT)
			needs |= needs_import(walk, trace->parts[i]);
	return needs;
}

/*
 * A test's own import is the surer one. A shared fixture may do less for fewer tests, as that of
 * Django's database does.
 */
static void want_importers(const GPtrArray *tests, const GPtrArray *running, TiaTraceWalk *walk,
			   TiaWants *wants)
{
	gboolean (*const passes[])(TiaTraceWalk *, const TiaTrace *) = {needs_own_import,
									needs_import};
	for (gsize pass = 0; pass < G_N_ELEMENTS(passes); pass++) {
		for (guint i = 0; running && i < running->len; i++)
			passes[pass](walk, ((const TiaTest *)running->pdata[i])->trace);
		for (guint i = 0; i < tests->len; i++) {
			const TiaTest *test = tests->pdata[i];
			if (passes[pass](walk, test->trace))
				g_hash_table_add(wants->tests, (char *)test->id);
		}
	}
}

/*
 * Of all that would import such a module, the first will do. `walk` has been through what is
 * sure to run, and `running` (may be NULL) has the tests that are about to.
 */
static void want_unknown(const TiaLeftOut *left_out, const GPtrArray *running, TiaTraceWalk *walk,
			 TiaWants *wants)
{
	const TiaMap *map = left_out->map;
	gboolean wants_all = !tia_trace_is_known(map->measured.collection);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (g_hash_table_contains(left_out->pruned, file->path) &&
		    (needs_import(walk, file->collection_trace) || wants_all ||
		     !tia_trace_is_known(file->collection_trace)))
			g_hash_table_add(wants->files, (char *)file->path);
	}
	gboolean has_contexts = strstr(map->measured.tool, "contexts") != NULL;
	for (guint i = 0; i < left_out->tests->len; i++) {
		const TiaTest *test = left_out->tests->pdata[i];
		if (!tia_trace_is_known(test->trace))
			g_hash_table_add(wants->tests, (char *)test->id);
		/* Only pytest can give the name that its context is to have. */
		if (has_contexts && tia_token_find(test->id))
			g_hash_table_add(wants->files, (char *)tia_map_file(map, test->file)->path);
	}
	want_importers(left_out->tests, running, walk, wants);
}

void tia_measure_plan_part(const TiaMeasure *measure, const TiaPlan *part)
{
	const TiaMap *map = measure->map;
	if (tia_impact_plan(measure->impact)->run_all)
		return;
	g_autoptr(GHashTable) pruned = uncollected_files(measure);
	g_autoptr(GPtrArray) left_out = tests_of(map, part, TRUE);
	g_autoptr(GPtrArray) running = tests_of(map, part, FALSE);
	g_autoptr(TiaTraceWalk) walk = tia_trace_walk_new(map);
	tia_trace_walk(walk, map->measured.startup);
	for (guint i = 0; i < map->files->len; i++)
		if (!g_hash_table_contains(pruned, tia_map_file(map, i)->path))
			tia_trace_walk(walk, tia_map_file(map, i)->collection_trace);
	g_auto(TiaWants) wants = tia_wants_new(UNKNOWN);
	want_unknown(&(TiaLeftOut){map, left_out, pruned}, running, walk, &wants);
	tia_impact_want(measure->impact, &wants);
}

TiaMeasure *tia_measure_new(TiaSnapshot *snapshot, TiaImpact *impact, const TiaMap *evidence)
{
	g_autoptr(TiaPytestOptions) options =
		tia_pytest_options_new(snapshot->project, snapshot->pytest_arguments);
	if (!tia_measure_is_expected(snapshot->project, options, evidence))
		return NULL;
	TiaPlan *plan = tia_impact_plan(impact);
	plan->needs_report = TRUE;
	if (!evidence->measured.tool)
		tia_plan_select_all(plan, tia_cause_new(plan->causes, NULL, NULL, 0,
							"the map was recorded without coverage"));
	if (plan->run_all)
		return NULL;
	TiaMeasure *measure = g_new(TiaMeasure, 1);
	*measure = (TiaMeasure){snapshot, impact, tia_impact_advance(impact), FALSE};
	measure->is_narrowed = is_narrowed(measure->map, options);
	tia_traces_drop_moved(measure->map, snapshot);
	tia_lost_lines_foresee(snapshot, impact, measure->map, measure->is_narrowed);
	tia_measure_plan_part(measure, plan);
	return measure;
}

void tia_measure_free(TiaMeasure *measure)
{
	tia_map_free(measure->map);
	g_free(measure);
}

void tia_measure_order(const TiaMeasure *measure, const TiaPlan *part, GHashTable *pruned,
		       json_t *orders)
{
	const TiaMeasured *measured = &measure->map->measured;
	g_autoptr(GPtrArray) tests = tests_of(measure->map, part, TRUE);
	g_autoptr(GString) text =
		tia_trace_orders(&(TiaLeftOut){measure->map, tests, pruned}, measure->snapshot);
	json_t *traces =
		json_pack("{so so sb so}", "tool", tia_json_string(measured->tool), "scope",
			  tia_json_string(measured->scope), "is_narrowed", measure->is_narrowed,
			  "text", json_stringn_nocheck(text->str, text->len));
	json_object_set_new(orders, "traces", traces);
	if (tia_token_find(measured->scope))
		json_object_set_new(orders, "secret",
				    json_string(tia_key_token_secret(
					    tia_repo_key(measure->snapshot->project->repo))));
}

static void keep_skipped(GPtrArray *tests, const TiaMap *recorded)
{
	g_autoptr(GHashTable) skipped = tia_map_tests_by_id(recorded);
	guint kept = 0;
	for (guint i = 0; i < tests->len; i++)
		if (g_hash_table_contains(skipped, ((const TiaTest *)tests->pdata[i])->id))
			tests->pdata[kept++] = tests->pdata[i];
	g_ptr_array_set_size(tests, (gint)kept);
}

gboolean tia_measure_confirm(const TiaMeasure *measure, const TiaPlan *part, GHashTable *pruned,
			     const TiaRecording *recording, const TiaMap *map)
{
	if (!tia_recording_is_finished(recording) || !recording->map->measured.tool ||
	    recording->was_untraced)
		return FALSE;
	g_autoptr(GPtrArray) tests = tests_of(measure->map, part, TRUE);
	g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
	if (measure->is_narrowed)
		keep_skipped(tests, recording->map);
	const TiaLeftOut left_out = {map, tests, measure->is_narrowed ? none : pruned};
	g_autoptr(TiaTraceWalk) walk = tia_trace_walk_new(map);
	tia_trace_walk_whole(walk, recording->map);
	g_auto(TiaWants) wants = tia_wants_new(UNKNOWN);
	want_unknown(&left_out, NULL, walk, &wants);
	gboolean has_grown =
		!measure->is_narrowed &&
		tia_lost_lines_find(measure->snapshot, measure->impact, measure->map, &left_out);
	return tia_impact_want(measure->impact, &wants) || has_grown;
}
