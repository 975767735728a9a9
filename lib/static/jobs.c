#include "static/jobs.h"

#include "base/path.h"
#include "inputs/pytest.h"
#include "source/modules.h"
#include "static/kinds.h"
#include "static/tool-settings.h"

#include <string.h>

/* GitLab takes 255 characters, of which some are needed to tell equal names apart. */
#define LONGEST_NAME 200

static void append_word(GString *command, const char *word)
{
	gboolean is_plain = g_regex_match_simple("^[\\w@%+=:,./-]+\\z", word, G_REGEX_RAW, 0);
	g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
	g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
}

static void append_option(GString *command, const char *name, const char *value)
{
	g_autofree char *word = g_strconcat(name, value, NULL);
	append_word(command, word);
}

static void append_path(GString *command, const char *path)
{
	append_option(command, *path == '-' ? "./" : "", path);
}

static void add_once(GPtrArray *texts, char *text)
{
	if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		g_free(text);
	else
		g_ptr_array_add(texts, text);
}

static gboolean is_own_code(const TiaGraphFile *file)
{
	const char *path = tia_path_below(file->package->dir, file->path);
	return g_str_has_suffix(path, ".py") &&
	       !(file->flags & (TIA_GRAPH_TEST_MODULE | TIA_GRAPH_REMOVED)) &&
	       !tia_kind_is_conftest(path) && !tia_kind_is_build_file(path) &&
	       !tia_kind_is_documentation(path) && !tia_kind_is_among_tests(path);
}

/* What may hold a package's own code, the likeliest first. */
typedef enum {
	SOURCE_ROOT,
	SOURCE_PACKAGE,
	SOURCE_MODULE,
	SOURCE_DIRECTORY,
} SourceRank;

static char *source_of(const TiaGraph *graph, const TiaGraphFile *file, SourceRank *rank)
{
	const TiaPackage *package = file->package;
	*rank = SOURCE_ROOT;
	for (guint i = 0; i < package->roots->len; i++) {
		const char *root = tia_path_below(package->dir, package->roots->pdata[i]);
		if (root && *root && tia_path_below(package->roots->pdata[i], file->path))
			return g_strdup(root);
	}
	const char *path = tia_path_below(package->dir, file->path);
	char *top = g_strndup(path, strcspn(path, "/"));
	g_autofree char *dir = tia_path_join(package->dir, top);
	g_autofree char *init = tia_path_join(dir, "__init__.py");
	*rank = tia_graph_find(graph, init) ? SOURCE_PACKAGE
		: strchr(path, '/')	    ? SOURCE_DIRECTORY
					    : SOURCE_MODULE;
	return top;
}

static gboolean holds_package(const TiaGraph *graph, const TiaPackage *outer, const char *source)
{
	g_autofree char *dir = tia_path_join(outer->dir, source);
	const GPtrArray *all = graph->workspace->packages;
	for (guint i = 0; i < all->len; i++)
		if (tia_path_below(dir, ((TiaPackage *)all->pdata[i])->dir))
			return TRUE;
	return FALSE;
}

/* The directories or modules that hold a package's own code, counted from its directory. */
static GPtrArray *sources_of(const TiaGraph *graph, const TiaPackage *package)
{
	GPtrArray *sources = g_ptr_array_new_with_free_func(g_free);
	SourceRank best = SOURCE_DIRECTORY;
	guint first;
	for (guint end = tia_tree_below(graph->snapshot->tree, package->dir, &first); first < end;
	     first++) {
		const TiaGraphFile *file = tia_graph_file(graph, first);
		if (file->package != package || !is_own_code(file))
			continue;
		SourceRank rank;
		g_autofree char *source = source_of(graph, file, &rank);
		if (rank == SOURCE_DIRECTORY && holds_package(graph, package, source))
			continue;
		if (rank < best)
			g_ptr_array_set_size(sources, 0);
		best = MIN(best, rank);
		if (rank == best)
			add_once(sources, g_steal_pointer(&source));
	}
	return sources;
}

static char *threshold_in(const TiaGraph *graph, const char *dir)
{
	const TiaSuite *suite = tia_suites_at(graph->suites, dir);
	g_auto(GStrv) given = tia_pytest_option_values(suite->addopts, "--cov-fail-under");
	if (*given && g_str_equal(suite->dir, dir))
		return g_strdup(given[g_strv_length(given) - 1]);
	static const char *const places[][2] = {
		{".coveragerc", "report/fail_under"},
		{".coveragerc.toml", "report/fail_under"},
		{".coveragerc.toml", "tool/coverage/report/fail_under"},
		{"setup.cfg", "coverage:report/fail_under"},
		{"tox.ini", "coverage:report/fail_under"},
		{"pyproject.toml", "tool/coverage/report/fail_under"},
	};
	for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
		json_t *value = tia_json_at(
			tia_tool_settings_file(graph->workspace->settings, dir, places[i][0]),
			places[i][1]);
		if (json_is_string(value))
			return g_strdup(json_string_value(value));
		if (json_is_number(value))
			return g_strdup_printf("%g", json_number_value(value));
	}
	return NULL;
}

/* The package's own, else that of the nearest directory above it. */
static char *threshold_of(const TiaGraph *graph, const TiaPackage *package)
{
	for (g_autofree char *dir = g_strdup(package->dir);; tia_path_ascend(dir)) {
		char *threshold = threshold_in(graph, dir);
		if (threshold || !*dir)
			return threshold ? threshold : g_strdup("0");
	}
}

/* A program that tia.command names by a relative path has to be found from another directory. */
static void append_program(GString *command, const TiaProject *project, const char *dir)
{
	const char *program = project->command[0];
	g_autoptr(GString) way = g_string_new(NULL);
	if (strchr(program, '/') && *program != '/') {
		for (g_autofree char *below = g_strdup(dir); *below; tia_path_ascend(below))
			g_string_append(way, "../");
		g_string_append_printf(way, "%s%s", project->directory,
				       *project->directory ? "/" : "");
	}
	append_option(command, way->str, program);
	for (char **word = project->command + 1; *word; word++)
		append_word(command, *word);
}

/* Of addopts, this keeps what decides which tests there are and how they are imported. */
static GString *begin_pytest(const TiaGraph *graph, const TiaPackage *package)
{
	GString *command = g_string_new(NULL);
	if (*package->dir) {
		append_word(command, "cd");
		append_path(command, package->dir);
		g_string_append(command, " &&");
	}
	append_program(command, graph->snapshot->project, package->dir);
	g_string_append(command, " -o addopts=");
	const TiaSuite *suite = tia_suites_at(graph->suites, package->dir);
	g_auto(GStrv) kept = tia_pytest_collection_options(suite->addopts);
	for (char **word = kept; *word; word++)
		append_word(command, *word);
	return command;
}

static void leave_out_inner_packages(GString *command, const TiaGraph *graph,
				     const TiaPackage *package)
{
	const GPtrArray *all = graph->workspace->packages;
	for (guint i = 0; i < all->len; i++) {
		const char *inner = ((TiaPackage *)all->pdata[i])->dir;
		g_autofree char *parent = tia_path_dir(inner);
		if (*inner && tia_workspace_owner(graph->workspace, parent) == package)
			append_option(command, "--ignore=", tia_path_below(package->dir, inner));
	}
}

static char *test_command(const TiaGraph *graph, const TiaPackage *package)
{
	GString *command = begin_pytest(graph, package);
	g_autoptr(GPtrArray) sources = sources_of(graph, package);
	for (guint i = 0; i < sources->len; i++) {
		const char *source = sources->pdata[i];
		g_autofree char *name = g_str_has_suffix(source, ".py") ? tia_module_stem(source)
									: g_strdup(source);
		append_option(command, "--cov=", name);
	}
	g_autofree char *threshold = threshold_of(graph, package);
	if (sources->len)
		append_option(command, "--cov-fail-under=", threshold);
	leave_out_inner_packages(command, graph, package);
	return g_string_free(command, FALSE);
}

static char *lint_command(const TiaGraph *graph)
{
	const TiaConfig *config = graph->snapshot->project->repo->config;
	const char *chosen = tia_config_get(config, "tia.lintcommand", NULL);
	if (chosen)
		return g_strdup(chosen);
	GString *command = g_string_new(NULL);
	append_word(command, tia_config_get(config, "tia.python", "python3"));
	gsize bare = g_string_append(command, " -m compileall -q")->len;
	for (guint i = 0; i < graph->workspace->packages->len; i++) {
		const TiaPackage *package = graph->workspace->packages->pdata[i];
		g_autoptr(GPtrArray) sources = sources_of(graph, package);
		for (guint each = 0; each < sources->len; each++) {
			g_autofree char *path = tia_path_join(package->dir, sources->pdata[each]);
			append_path(command, path);
		}
	}
	if (command->len == bare)
		append_word(command, ".");
	return g_string_free(command, FALSE);
}

/* The test files that pytest finds when it starts in the package's directory. */
static GPtrArray *tests_of(const TiaGraph *graph, const TiaPackage *package)
{
	const TiaSuite *suite = tia_suites_at(graph->suites, package->dir);
	GPtrArray *tests = g_ptr_array_new();
	guint first;
	for (guint end = tia_tree_below(graph->snapshot->tree, package->dir, &first); first < end;
	     first++) {
		TiaGraphFile *file = tia_graph_file(graph, first);
		if (file->package == package && file->flags & TIA_GRAPH_TESTS &&
		    tia_suite_visits(suite, package->dir, file->path))
			g_ptr_array_add(tests, file);
	}
	return tests;
}

/* Runs the package's files in tia.always, or if that is unset collects all. NULL for nothing. */
static GString *smoke_step(const TiaGraph *graph, const TiaPackage *package)
{
	const char *const *always = graph->snapshot->project->settings->always;
	g_autoptr(GPtrArray) tests = tests_of(graph, package);
	g_autoptr(GString) command = begin_pytest(graph, package);
	gsize bare = command->len;
	for (guint i = 0; i < tests->len; i++) {
		const TiaGraphFile *file = tests->pdata[i];
		if (tia_file_matches_tests(file, always))
			append_path(command, tia_path_below(package->dir, file->path));
	}
	if (tests->len && !*always) {
		g_string_append(command, " --collect-only -q");
		leave_out_inner_packages(command, graph, package);
	}
	return command->len > bare ? g_steal_pointer(&command) : NULL;
}

static char *smoke_command(const TiaGraph *graph)
{
	const TiaProject *project = graph->snapshot->project;
	const char *chosen = tia_config_get(project->repo->config, "tia.smokecommand", NULL);
	const GPtrArray *packages = graph->workspace->packages;
	g_autoptr(GString) command = g_string_new(NULL);
	for (guint i = 0; (!chosen || *project->settings->always) && i < packages->len; i++) {
		g_autoptr(GString) step = smoke_step(graph, packages->pdata[i]);
		if (step)
			g_string_append_printf(command, "%s(%s)", command->len ? " && " : "",
					       step->str);
	}
	if (chosen)
		g_string_append_printf(command, command->len ? " && (%s\n)" : "%s", chosen);
	return g_strdup(command->len ? command->str : "echo there are no smoke tests");
}

static void job_free(gpointer data)
{
	TiaCiJob *job = data;
	g_free(job->name);
	g_free(job->command);
	g_free(job->reason);
	g_free(job);
}

static gboolean has_name(gconstpointer job, gconstpointer name)
{
	return g_str_equal(((const TiaCiJob *)job)->name, name);
}

/* Takes `command` and `reason`. */
static void add_job(GPtrArray *jobs, const char *kind, const TiaPackage *package, char *command,
		    char *reason)
{
	g_autofree char *whole = g_strjoin(" ", kind, package ? package->name : NULL, NULL);
	g_autofree char *stem =
		g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), LONGEST_NAME));
	char *name = g_strdup(stem);
	for (guint copy = 2; g_ptr_array_find_with_equal_func(jobs, name, has_name, NULL); copy++) {
		g_free(name);
		name = g_strdup_printf("%s (%u)", stem, copy);
	}
	TiaCiJob job = {name, kind, package, command, reason};
	g_ptr_array_add(jobs, g_memdup2(&job, sizeof job));
}

/* TiaPackage -> why it is affected. A change to its own code can lower its coverage. */
static GHashTable *find_affected(const TiaInference *inference)
{
	const TiaPlan *plan = inference->plan;
	GHashTable *affected = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < plan->changes->len; i++) {
		const TiaGraphFile *file = tia_graph_find(
			inference->graph, g_array_index(plan->changes, TiaChange, i).path);
		const TiaCause *cause = inference->causes[file->index];
		if (cause && (is_own_code(file) || file->flags & TIA_GRAPH_TEST_MODULE))
			g_hash_table_insert(affected, file->package, (gpointer)cause);
	}
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		TiaPackage *package = tia_graph_find(inference->graph, choice->path)->package;
		if (choice->cause && !g_hash_table_contains(affected, package))
			g_hash_table_insert(affected, package, (gpointer)choice->cause);
	}
	return affected;
}

GPtrArray *tia_jobs_of(const TiaInference *inference)
{
	const TiaGraph *graph = inference->graph;
	GPtrArray *jobs = g_ptr_array_new_with_free_func(job_free);
	add_job(jobs, "lint", NULL, lint_command(graph), g_strdup("always runs"));
	add_job(jobs, "smoke", NULL, smoke_command(graph), g_strdup("always runs"));
	g_autoptr(GHashTable) affected = find_affected(inference);
	for (guint i = 0; i < graph->workspace->packages->len; i++) {
		const TiaPackage *package = graph->workspace->packages->pdata[i];
		const TiaCause *cause = g_hash_table_lookup(affected, package);
		g_autoptr(GPtrArray) tests = tests_of(graph, package);
		if (cause && tests->len)
			add_job(jobs, "test", package, test_command(graph, package),
				tia_cause_summary(cause));
	}
	return jobs;
}
