/*
 * Follows each change as finely as it can: through imports, else to packages, else to everything.
 */

#include "static/attribution.h"

#include "base/path.h"
#include "static/asv.h"
#include "static/kinds.h"

typedef struct {
	TiaGraph *graph;
	TiaPlan *plan;
	const TiaSettings *settings;
	const TiaInferOptions *options;
	const GPtrArray *subjects;
	const TiaCause **causes;
	const TiaCause *everything;
	GHashTable *explained; /* the files whose use by tests or benchmarks shows in the code */
	GHashTable *tested;    /* the packages that hold any of the subjects */
	GHashTable *packages;  /* TiaPackage -> why all of its tests run */
	GPtrArray *starts;     /* the changed files to follow through imports */
} Attribution;

static const TiaCause *cause_of(Attribution *work, const TiaChange *change, const char *remark)
{
	static const char *const verbs[] = {[TIA_CHANGE_ADDED] = "added",
					    [TIA_CHANGE_MODIFIED] = "changed",
					    [TIA_CHANGE_REMOVED] = "removed"};
	return tia_cause_new(work->plan->causes, NULL, change->path, 0, "%s%s", verbs[change->kind],
			     remark);
}

static void select_everything(Attribution *work, const TiaChange *change, const char *remark)
{
	if (!work->everything)
		work->everything = cause_of(work, change, remark);
}

/* Why a change to this file concerns every test, or NULL. */
static const char *global_role(const Attribution *work, const char *path)
{
	g_autofree char *dir = tia_path_dir(path);
	gboolean is_at_top = tia_path_below(dir, work->graph->snapshot->project->directory) != NULL;
	if (tia_kind_is_lock_file(path))
		return ", and is a lock file";
	if (tia_kind_is_ci_file(path))
		return ", and configures CI";
	if (is_at_top && tia_kind_is_conftest(path))
		return ", and is the root conftest";
	if (is_at_top && tia_kind_is_build_file(path))
		return ", and is a root build file";
	return NULL;
}

static gboolean select_declared(Attribution *work, const TiaChange *change)
{
	const TiaCause *cause = NULL;
	for (guint i = 0; i < work->settings->declared->len; i++) {
		const TiaDeclared *declared =
			&g_array_index(work->settings->declared, TiaDeclared, i);
		if (!tia_path_matches_any(declared->paths, change->path))
			continue;
		for (guint each = 0; each < work->subjects->len; each++) {
			const TiaGraphFile *file = work->subjects->pdata[each];
			if (!tia_file_matches_tests(file, declared->tests))
				continue;
			cause = cause ? cause
				      : cause_of(work, change, ", and is a declared dependency");
			if (!work->causes[file->index])
				work->causes[file->index] = cause;
		}
	}
	return cause != NULL;
}

/* Whether a file is among a package's modules, and may be shipped with them. */
static gboolean is_among_sources(const TiaGraph *graph, const TiaGraphFile *file)
{
	const TiaPackage *package = file->package;
	for (guint i = 0; i < package->roots->len; i++)
		if (!g_str_equal(package->roots->pdata[i], package->dir) &&
		    tia_path_below(package->roots->pdata[i], file->path))
			return TRUE;
	for (g_autofree char *dir = tia_path_dir(file->path);
	     !g_str_equal(dir, package->dir) && *dir; tia_path_ascend(dir)) {
		g_autofree char *init = tia_path_join(dir, "__init__.py");
		if (tia_graph_find(graph, init))
			return TRUE;
	}
	return FALSE;
}

/* Returns whether any of the packages that it selects has tests. */
static gboolean select_packages(Attribution *work, TiaPackage *first, const TiaCause *cause,
				gboolean with_dependents)
{
	const GPtrArray *all = work->graph->workspace->packages;
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	g_ptr_array_add(found, first);
	if (!g_hash_table_contains(work->packages, first))
		g_hash_table_insert(work->packages, first, (gpointer)cause);
	gboolean has_tests = FALSE;
	for (guint i = 0; i < found->len; i++) {
		TiaPackage *needed = found->pdata[i];
		has_tests |= g_hash_table_contains(work->tested, needed);
		for (guint each = 0; with_dependents && each < all->len; each++) {
			TiaPackage *user = all->pdata[each];
			if (!g_ptr_array_find(user->needs, needed, NULL) ||
			    g_ptr_array_find(found, user, NULL))
				continue;
			g_ptr_array_add(found, user);
			if (!g_hash_table_contains(work->packages, user))
				g_hash_table_insert(
					work->packages, user,
					(gpointer)tia_cause_new(
						work->plan->causes,
						g_hash_table_lookup(work->packages, needed), NULL,
						0, "%s depends on %s", user->name, needed->name));
		}
	}
	return has_tests;
}

/* The name of a directory is not enough: pytest has to find tests there. */
static gboolean is_among_tests(const TiaGraph *graph, const TiaGraphFile *file)
{
	const char *top = file->package->dir;
	for (g_autofree char *dir = tia_path_dir(file->path); *dir && !g_str_equal(dir, top);
	     tia_path_ascend(dir))
		for (guint i = 0;
		     tia_kind_is_among_tests(tia_path_name(dir)) && i < graph->files->len; i++)
			if (tia_graph_file(graph, i)->flags & TIA_GRAPH_TEST_MODULE &&
			    tia_path_below(dir, tia_graph_file(graph, i)->path))
				return TRUE;
	return FALSE;
}

static void select_by_package(Attribution *work, const TiaChange *change, const TiaGraphFile *file,
			      gboolean is_declared)
{
	TiaPackage *package = file->package;
	gboolean is_test = file->flags & TIA_GRAPH_TEST_MODULE || is_among_tests(work->graph, file);
	gboolean is_source =
		is_among_sources(work->graph, file) ||
		(tia_kind_is_code(file->path) && g_hash_table_contains(work->explained, file));
	if (is_test && work->options->subject == TIA_SUBJECT_BENCHMARKS)
		return;
	if (!*package->dir && !is_test && !is_source) {
		if (!is_declared)
			select_everything(work, change, ", and what uses it is unknown");
		return;
	}
	gboolean is_finest = work->options->level == TIA_LEVEL_MODULE;
	const TiaCause *cause =
		cause_of(work, change, is_finest ? ", and no import shows which tests use it" : "");
	gboolean with_dependents = work->options->level != TIA_LEVEL_PATH &&
				   (!is_test || is_among_sources(work->graph, file));
	if (!select_packages(work, package, cause, with_dependents) && !is_declared)
		select_everything(work, change, ", and which tests use its package is unknown");
}

static gboolean is_documentation(const Attribution *work, const TiaGraphFile *file)
{
	return tia_kind_is_documentation(tia_path_below(file->package->dir, file->path)) &&
	       !is_among_sources(work->graph, file);
}

/* Whether the graph can be trusted to show every use of a file. */
static gboolean is_followable(const Attribution *work, const TiaGraphFile *file)
{
	if (work->options->level != TIA_LEVEL_MODULE || tia_kind_is_build_file(file->path))
		return FALSE;
	if (!tia_kind_is_code(file->path))
		return file->flags & TIA_GRAPH_TESTS && file->mentions;
	return tia_kind_is_conftest(file->path) || g_hash_table_contains(work->explained, file);
}

static void attribute(Attribution *work, const TiaChange *change)
{
	if (tia_path_matches_any(work->settings->full_on, change->path))
		select_everything(work, change, ", and tia.fullOn names it");
	if (tia_path_matches_any(work->settings->ignore, change->path))
		return;
	TiaGraphFile *file = tia_graph_find(work->graph, change->path);
	const char *role = global_role(work, change->path);
	if (role) {
		select_everything(work, change, role);
		return;
	}
	gboolean is_prose = is_documentation(work, file);
	gboolean is_declared = select_declared(work, change);
	if (is_prose || work->options->level == TIA_LEVEL_MODULE ||
	    file->flags & TIA_GRAPH_TEST_MODULE) {
		work->causes[file->index] = cause_of(work, change, "");
		g_ptr_array_add(work->starts, file);
	}
	if (!is_prose && !is_followable(work, file))
		select_by_package(work, change, file, is_declared);
}

static void follow_edges(Attribution *work)
{
	static const char *const verbs[] = {
		[TIA_EDGE_IMPORT] = "imports",	       [TIA_EDGE_DOCTEST] = "has doctests that use",
		[TIA_EDGE_STRING] = "names",	       [TIA_EDGE_COMPUTED] = "may import",
		[TIA_EDGE_PACKAGE] = "is loaded with", [TIA_EDGE_PLUGIN] = "runs under",
	};
	g_autoptr(GArray) hops = tia_graph_reach(work->graph, work->starts);
	for (guint i = 0; i < hops->len; i++) {
		const TiaHop *hop = &g_array_index(hops, TiaHop, i);
		const TiaGraphFile *file = hop->edge.file;
		if (hop->from)
			work->causes[file->index] = tia_cause_new(
				work->plan->causes, work->causes[hop->from->index], file->path,
				hop->edge.line, "%s %s", verbs[hop->edge.kind], hop->from->path);
		if (file->flags & TIA_GRAPH_ENTRY_POINT)
			select_packages(work, file->package,
					tia_cause_new(work->plan->causes, work->causes[file->index],
						      file->path, 0,
						      "is loaded through an entry point"),
					TRUE);
	}
}

static void mark_packages(Attribution *work)
{
	for (guint i = 0; i < work->subjects->len; i++) {
		const TiaGraphFile *file = work->subjects->pdata[i];
		const TiaCause *cause = g_hash_table_lookup(work->packages, file->package);
		if (cause && !work->causes[file->index])
			work->causes[file->index] =
				tia_cause_new(work->plan->causes, cause, file->path, 0,
					      "belongs to the package %s", file->package->name);
	}
}

/*
 * The files that the subjects are known to use. When tests are chosen, use by a benchmark does not
 * count.
 */
static GHashTable *find_explained(const TiaGraph *graph, TiaSubject subject)
{
	g_autoptr(GPtrArray) benchmarks = tia_asv_files(graph);
	g_autoptr(GPtrArray) users = g_ptr_array_new();
	for (guint i = 0; i < graph->files->len; i++)
		if (tia_graph_file(graph, i)->flags & TIA_GRAPH_TEST_MODULE)
			g_ptr_array_add(users, tia_graph_file(graph, i));
	if (subject == TIA_SUBJECT_BENCHMARKS)
		g_ptr_array_extend(users, benchmarks, NULL, NULL);
	GHashTable *explained = tia_graph_closure(users);
	for (guint i = 0; i < benchmarks->len; i++)
		g_hash_table_add(explained, benchmarks->pdata[i]);
	return explained;
}

/* Without its manifest, a package and its dependencies would go unseen. */
static void check_settings(Attribution *work)
{
	const char *path;
	json_t *content;
	json_object_foreach (work->graph->workspace->settings, path, content) {
		if (!json_is_string(content) || tia_kind_is_among_tests(path) ||
		    tia_path_matches_any(work->settings->ignore, path) || work->everything)
			continue;
		work->everything = tia_cause_new(work->plan->causes, NULL, path, 0,
						 "cannot be read: %s", json_string_value(content));
	}
}

static void check_sources(Attribution *work)
{
	for (guint i = 0; !work->everything && i < work->graph->files->len; i++) {
		const TiaGraphFile *file = tia_graph_file(work->graph, i);
		if (file->flags & TIA_GRAPH_UNREADABLE)
			work->everything =
				tia_cause_new(work->plan->causes, NULL, file->path, 0,
					      "cannot be read, so its imports are unknown");
	}
}

const TiaCause *tia_attribute_changes(TiaGraph *graph, TiaPlan *plan, const TiaCause **causes,
				      const GPtrArray *subjects, const TiaInferOptions *options)
{
	g_autoptr(GHashTable) explained = find_explained(graph, options->subject);
	g_autoptr(GHashTable) tested = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) packages = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) starts = g_ptr_array_new();
	Attribution work = {.graph = graph,
			    .plan = plan,
			    .settings = graph->snapshot->project->settings,
			    .options = options,
			    .subjects = subjects,
			    .causes = causes,
			    .explained = explained,
			    .tested = tested,
			    .packages = packages,
			    .starts = starts};
	for (guint i = 0; i < subjects->len; i++)
		g_hash_table_add(tested, ((TiaGraphFile *)subjects->pdata[i])->package);
	const GArray *changes = plan->changes;
	if (changes->len) {
		check_settings(&work);
		check_sources(&work);
	}
	for (guint i = 0; i < changes->len; i++)
		attribute(&work, &g_array_index(changes, TiaChange, i));
	follow_edges(&work);
	mark_packages(&work);
	return work.everything;
}
