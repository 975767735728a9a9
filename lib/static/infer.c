#include "static/infer.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/git.h"
#include "static/asv.h"
#include "static/attribution.h"
#include "static/links.h"

#include <string.h>

#define DEFAULT_FULL_SHARE "80"

static void add_change(TiaPlan *plan, const char *path, TiaChangeKind kind)
{
	TiaChange change = {tia_causes_keep(plan->causes, path), kind};
	g_array_append_val(plan->changes, change);
}

/* The paths that a sparse checkout keeps off the disk. They are absent, but not removed. */
static GHashTable *find_sparse(const TiaSnapshot *snapshot)
{
	GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) listing = snapshot->tree->is_work_tree
					     ? tia_git(snapshot->project->repo->root,
						       TIA_STRV("ls-files", "-z", "-t"), NULL, NULL)
					     : NULL;
	gsize offset = 0;
	for (char *record; listing && (record = tia_next_record(listing, &offset));)
		if (g_str_has_prefix(record, "S "))
			g_hash_table_add(paths, g_strdup(record + 2));
	return paths;
}

/* Returns the paths that are gone. */
static GPtrArray *find_changes(TiaPlan *plan, const TiaTree *older, const TiaSnapshot *snapshot)
{
	const TiaTree *newer = snapshot->tree;
	g_autoptr(GHashTable) sparse = NULL;
	GPtrArray *removed = g_ptr_array_new();
	for (guint i = 0; i < newer->entries->len; i++) {
		const TiaTreeEntry *now = tia_tree_at(newer, i);
		const TiaTreeEntry *before = tia_tree_find(older, now->path);
		if (!before || before->digest != now->digest)
			add_change(plan, now->path,
				   before ? TIA_CHANGE_MODIFIED : TIA_CHANGE_ADDED);
	}
	for (guint i = 0; i < older->entries->len; i++) {
		const char *path = tia_tree_at(older, i)->path;
		if (tia_tree_find(newer, path))
			continue;
		sparse = sparse ? sparse : find_sparse(snapshot);
		if (g_hash_table_contains(sparse, path))
			continue;
		add_change(plan, path, TIA_CHANGE_REMOVED);
		g_ptr_array_add(removed, (char *)tia_causes_keep(plan->causes, path));
	}
	return removed;
}

/* The files to choose from. */
static GPtrArray *find_subjects(const TiaGraph *graph, TiaSubject subject, GError **error)
{
	if (subject == TIA_SUBJECT_BENCHMARKS) {
		g_autoptr(GPtrArray) files = tia_asv_files(graph);
		if (!files->len)
			tia_fail(error, "there are no benchmarks\nhint: they are found through the "
					"benchmark_dir of an asv.conf.json");
		return files->len ? g_steal_pointer(&files) : NULL;
	}
	guint wanted = subject == TIA_SUBJECT_SUITE ? TIA_GRAPH_IN_SUITE : TIA_GRAPH_TESTS;
	GPtrArray *files = g_ptr_array_new();
	for (guint i = 0; i < graph->snapshot->tree->entries->len; i++)
		if (tia_graph_file(graph, i)->flags & wanted)
			g_ptr_array_add(files, tia_graph_file(graph, i));
	return files;
}

static void add_choices(TiaInference *inference, const GPtrArray *subjects, TiaSubject subject)
{
	TiaPlan *plan = inference->plan;
	g_autoptr(GPtrArray) benchmarks = subject == TIA_SUBJECT_BENCHMARKS
						  ? tia_asv_benchmarks(inference->graph, subjects)
						  : NULL;
	for (guint i = 0; i < subjects->len; i++) {
		const TiaGraphFile *file = subjects->pdata[i];
		const char *path = tia_causes_keep(plan->causes, file->path);
		TiaChoice choice = {
			.id = path, .path = path, .cause = inference->causes[file->index]};
		if (!benchmarks)
			g_array_append_val(plan->choices, choice);
		for (char **name = benchmarks ? benchmarks->pdata[i] : NULL; name && *name;
		     name++) {
			choice.id = tia_causes_keep(plan->causes, *name);
			g_array_append_val(plan->choices, choice);
		}
	}
}

static gboolean apply_share(TiaPlan *plan, const TiaConfig *config, GError **error)
{
	const char *setting = tia_config_get(config, "tia.fullshare", DEFAULT_FULL_SHARE);
	guint64 percent;
	if (!g_ascii_string_to_unsigned(setting, 10, 0, 100, &percent, NULL))
		return tia_fail(
			error,
			"bad value '%s' for tia.fullShare\nhint: give a number from 0 to 100",
			setting);
	TiaTotals totals = tia_plan_totals(plan);
	if (totals.selected * G_GUINT64_CONSTANT(100) <= totals.known * percent)
		return TRUE;
	tia_plan_select_all(plan, tia_cause_new(plan->causes, NULL, NULL, 0,
						"the change reaches %u of %u %ss, over "
						"tia.fullShare (%u%%)",
						totals.selected, totals.known, plan->noun,
						(guint)percent));
	return TRUE;
}

static void add_standing_choices(TiaInference *inference, const char *const *always,
				 const GPtrArray *failed)
{
	TiaPlan *plan = inference->plan;
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		choice->has_failed = g_ptr_array_find_with_equal_func(
			(GPtrArray *)failed, choice->path, g_str_equal, NULL);
		if (!choice->cause && choice->has_failed)
			choice->cause = tia_cause_new(plan->causes, NULL, NULL, 0,
						      "did not pass last time");
		if (!choice->cause && always &&
		    tia_file_matches_tests(tia_graph_find(inference->graph, choice->path), always))
			choice->cause =
				tia_cause_new(plan->causes, NULL, NULL, 0, "tia.always names it");
	}
}

static char *describe(TiaLevel level)
{
	static const char *const sources[] = {[TIA_LEVEL_MODULE] = "imports",
					      [TIA_LEVEL_PACKAGE] = "the packages' dependencies",
					      [TIA_LEVEL_PATH] = "paths"};
	return g_strconcat("inferred from ", sources[level], NULL);
}

TiaInference *tia_inference_new(TiaSnapshot *snapshot, const TiaTree *older,
				const TiaInferOptions *options, const GPtrArray *failed,
				GError **error)
{
	const TiaSettings *settings = snapshot->project->settings;
	g_autoptr(TiaInference) inference = g_new0(TiaInference, 1);
	TiaPlan *plan = inference->plan = tia_plan_new();
	plan->is_inferred = TRUE;
	plan->noun = options->subject == TIA_SUBJECT_BENCHMARKS ? "benchmark" : "test file";
	plan->source = describe(options->level);
	g_autoptr(GPtrArray) removed = find_changes(plan, older, snapshot);
	inference->graph = tia_graph_build(snapshot, removed, options->source_roots);
	inference->causes = g_new0(const TiaCause *, inference->graph->files->len + 1);
	g_autoptr(GPtrArray) subjects = find_subjects(inference->graph, options->subject, error);
	if (!subjects)
		return NULL;

	const TiaCause *everything =
		tia_attribute_changes(inference->graph, plan, inference->causes, subjects, options);
	add_choices(inference, subjects, options->subject);
	if (settings->run_all)
		everything = tia_cause_new(plan->causes, NULL, NULL, 0, "%s", settings->run_all);
	if (!everything && !plan->choices->len && plan->changes->len)
		everything =
			tia_cause_new(plan->causes, NULL, NULL, 0, "no test file was recognised");
	if (everything)
		tia_plan_select_all(plan, everything);
	if (!apply_share(plan, snapshot->project->repo->config, error))
		return NULL;
	/* In a pipeline, the smoke job runs those. */
	add_standing_choices(
		inference, options->subject == TIA_SUBJECT_SUITE ? settings->always : NULL, failed);
	return g_steal_pointer(&inference);
}

void tia_inference_free(TiaInference *inference)
{
	g_free(inference->causes);
	tia_graph_free(inference->graph);
	tia_plan_free(inference->plan);
	g_free(inference);
}
