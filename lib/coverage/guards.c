#include "coverage/guards.h"

#include "base/path.h"
#include "base/strings.h"
#include "coverage/source.h"
#include "source/modules.h"
#include "static/links.h"
#include "store/evidence.h"

#include <string.h>

#define MAX_NEAR 3

struct TiaGuards {
	TiaProject *project;
	const TiaPatch *patch;
	const TiaCoverage *coverage;
	TiaEvidence *evidence; /* NULL until it is needed, like the three below */
	TiaSnapshot *snapshot;
	TiaGraph *graph;
	GPtrArray *test_files; /* paths in the tree that are named as tests */
};

TiaGuards *tia_guards_new(TiaProject *project, const TiaPatch *patch, const TiaCoverage *coverage)
{
	TiaGuards *guards = g_new(TiaGuards, 1);
	*guards = (TiaGuards){.project = project, .patch = patch, .coverage = coverage};
	return guards;
}

void tia_guards_free(TiaGuards *guards)
{
	g_clear_pointer(&guards->test_files, g_ptr_array_unref);
	g_clear_pointer(&guards->graph, tia_graph_free);
	g_clear_pointer(&guards->snapshot, tia_snapshot_free);
	g_clear_pointer(&guards->evidence, tia_evidence_free);
	g_free(guards);
}

static TiaSnapshot *snapshot_of(TiaGuards *guards)
{
	if (!guards->snapshot)
		guards->snapshot = tia_source_snapshot(guards->project, guards->patch->to,
						       guards->patch->newer, NULL);
	return guards->snapshot;
}

const TiaMap *tia_guards_map(TiaGuards *guards)
{
	if (!guards->evidence && snapshot_of(guards))
		guards->evidence = tia_evidence_best(guards->snapshot, guards->patch->to, NULL);
	return guards->evidence ? guards->evidence->map : NULL;
}

const TiaGraph *tia_guards_graph(TiaGuards *guards)
{
	if (!guards->graph && snapshot_of(guards))
		guards->graph = tia_graph_build(guards->snapshot, NULL, NULL);
	return guards->graph;
}

const TiaOutline *tia_guards_outline(TiaGuards *guards, const char *path)
{
	return g_str_has_suffix(path, ".py") && snapshot_of(guards)
		       ? tia_snapshot_outline(guards->snapshot, path)
		       : NULL;
}

gboolean tia_test_is_named_after(const char *test, const char *path)
{
	g_autofree char *file = tia_path_of_test(test);
	g_autofree char *dir = tia_path_dir(path);
	const char *source = tia_path_name(path);
	source = tia_path_name(tia_module_is_package(source) ? dir : source);
	source += strspn(source, "_");
	gsize length = strcspn(source, ".");

	const char *name = tia_path_name(file);
	gboolean has_prefix = g_str_has_prefix(name, "test_");
	name += has_prefix ? strlen("test_") : 0;
	if (!length || strncmp(name, source, length) != 0)
		return FALSE;
	for (const char *const *suffix =
		     TIA_STRV("_test.", "_spec.", ".test.", ".spec.", "Test.", "Tests.");
	     *suffix; suffix++)
		if (g_str_has_prefix(name + length, *suffix))
			return TRUE;
	return has_prefix && name[length] == '.';
}

/* Takes a list of borrowed names, and returns copies in order. */
static GPtrArray *in_order(GPtrArray *names, const char *path)
{
	g_autoptr(GPtrArray) sorted = names;
	g_ptr_array_sort(sorted, tia_compare_strings);
	GPtrArray *copies = g_ptr_array_new_with_free_func(g_free);
	for (int is_namesake = TRUE; is_namesake >= FALSE; is_namesake--)
		for (guint i = 0; i < sorted->len; i++)
			if (tia_test_is_named_after(sorted->pdata[i], path) == is_namesake)
				g_ptr_array_add(copies, g_strdup(sorted->pdata[i]));
	return copies;
}

/* NULL unless the reports name tests and were measured on the file as it is now. */
static const TiaFileCoverage *visited_file(const TiaGuards *guards, const char *path)
{
	const TiaFileCoverage *file = tia_coverage_find(guards->coverage, path);
	const TiaTreeEntry *entry = tia_tree_find(guards->patch->newer, path);
	return file && entry && file->visits->len && g_str_equal(file->blob, entry->blob) ? file
											  : NULL;
}

static void add_visitors(const TiaGuards *guards, const TiaFileCoverage *file, guint first,
			 guint last, GPtrArray *names)
{
	const GPtrArray *tests = guards->coverage->tests;
	g_autofree gboolean *is_added = g_new0(gboolean, tests->len);
	is_added[TIA_NO_TEST] = TRUE;
	for (TiaVisit visit = {0}; tia_visits_next(file, &visit);) {
		if (visit.line < first || visit.line > last || is_added[visit.test])
			continue;
		is_added[visit.test] = TRUE;
		g_ptr_array_add(names, tests->pdata[visit.test]);
	}
}

/* `is_wanted` has a flag for each kind of dependency and index. Sets hold only earlier sets. */
static void add_dependents(const TiaMap *map, gboolean *const *is_wanted, GPtrArray *names)
{
	for (TiaSetId set = 0; set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		for (guint i = 0; i < count && !is_wanted[TIA_DEP_SET][set]; i++)
			is_wanted[TIA_DEP_SET][set] =
				is_wanted[tia_dep_kind(deps[i])][tia_dep_index(deps[i])];
	}
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (is_wanted[TIA_DEP_SET][test->deps] && test->status != TIA_TEST_EXCLUDED)
			g_ptr_array_add(names, (char *)test->id);
	}
}

/* Whether a recorded unit has the name and owner of a function that holds one of these lines. */
static gboolean is_around(const TiaMap *map, const TiaMapUnit *recorded, const TiaOutline *outline,
			  guint first, guint last)
{
	guint base = tia_map_file(map, recorded->file)->first_unit;
	guint owner = recorded->shape.parent;
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		if (unit->last_line < first || unit->first_line > last ||
		    (unit->shape.kind != TIA_UNIT_FUNCTION && unit->shape.kind != TIA_UNIT_INNER) ||
		    !g_str_equal(unit->shape.name, recorded->shape.name))
			continue;
		if (owner == TIA_NO_UNIT || unit->shape.parent == TIA_NO_UNIT
			    ? owner == unit->shape.parent
			    : g_str_equal(tia_map_unit(map, base + owner)->shape.name,
					  outline->units[unit->shape.parent].shape.name))
			return TRUE;
	}
	return FALSE;
}

/* A `first` of 0 stands for the whole file, and for reading it too. */
static void add_recorded(TiaGuards *guards, const char *path, guint first, guint last,
			 GPtrArray *names)
{
	const TiaMap *map = tia_guards_map(guards);
	const TiaOutline *outline = map && first ? tia_guards_outline(guards, path) : NULL;
	if (!map || (first && !outline))
		return;
	g_autofree gboolean *units = g_new0(gboolean, map->units->len + 1);
	g_autofree gboolean *facts = g_new0(gboolean, map->facts->len + 1);
	g_autofree gboolean *sets = g_new0(gboolean, tia_map_count_sets(map));
	guint index = tia_map_find_file(map, path);
	const TiaFile *file = index == TIA_NO_FILE ? NULL : tia_map_file(map, index);
	for (guint i = 0; file && i < file->n_units; i++)
		units[file->first_unit + i] =
			!first || is_around(map, tia_map_unit(map, file->first_unit + i), outline,
					    first, last);
	for (guint i = 0; !first && i < map->facts->len; i++)
		facts[i] = tia_fact_names_a_path(tia_map_fact(map, i)) &&
			   g_str_equal(tia_map_fact(map, i)->key, path);
	add_dependents(
		map,
		(gboolean *[]){
			[TIA_DEP_UNIT] = units, [TIA_DEP_FACT] = facts, [TIA_DEP_SET] = sets},
		names);
}

GPtrArray *tia_guards_of_lines(TiaGuards *guards, const char *path, guint first, guint last)
{
	GPtrArray *names = g_ptr_array_new();
	const TiaFileCoverage *file = visited_file(guards, path);
	if (file)
		add_visitors(guards, file, first, last, names);
	else
		add_recorded(guards, path, first, last, names);
	return in_order(names, path);
}

GPtrArray *tia_guards_of_file(TiaGuards *guards, const char *path)
{
	GPtrArray *names = g_ptr_array_new();
	const TiaFileCoverage *file = tia_coverage_find(guards->coverage, path);
	if (tia_guards_map(guards))
		add_recorded(guards, path, 0, 0, names);
	else if (file)
		add_visitors(guards, file, 1, TIA_MAX_LINE, names);
	return in_order(names, path);
}

/* The line in a span that some test ran and that is nearest to `line`, or 0. */
static guint nearest_visit(const TiaFileCoverage *file, guint line, guint first, guint last)
{
	guint before = 0;
	guint after = G_MAXUINT;
	for (TiaVisit visit = {0}; tia_visits_next(file, &visit);) {
		if (visit.test == TIA_NO_TEST || visit.line < first || visit.line > last)
			continue;
		if (visit.line <= line)
			before = MAX(before, visit.line);
		else
			after = MIN(after, visit.line);
	}
	/* A test that got as far as the line before needs the least to go on. */
	return before || after == G_MAXUINT ? before : after;
}

static void add_namesakes(TiaGuards *guards, const char *path, GPtrArray *names)
{
	if (!guards->test_files) {
		guards->test_files = g_ptr_array_new();
		for (guint i = 0; i < guards->patch->newer->entries->len; i++) {
			const char *other = tia_tree_at(guards->patch->newer, i)->path;
			if (tia_source_is_named_as_test(other))
				g_ptr_array_add(guards->test_files, (char *)other);
		}
	}
	for (guint i = 0; i < guards->test_files->len; i++)
		if (tia_test_is_named_after(guards->test_files->pdata[i], path))
			g_ptr_array_add(names, guards->test_files->pdata[i]);
}

/* The test files that are fewest imports away. */
static void add_importers(TiaGuards *guards, const char *path, GPtrArray *names)
{
	const TiaGraph *graph = g_str_has_suffix(path, ".py") ? tia_guards_graph(guards) : NULL;
	TiaGraphFile *file = graph ? tia_graph_find(graph, path) : NULL;
	if (!file)
		return;
	g_autoptr(GPtrArray) starts = g_ptr_array_new();
	g_ptr_array_add(starts, file);
	g_autoptr(GArray) steps = tia_graph_reach(graph, starts);
	for (guint i = 0; i < steps->len && names->len < MAX_NEAR; i++) {
		const TiaGraphFile *user = g_array_index(steps, TiaHop, i).edge.file;
		if (user->flags & TIA_GRAPH_TEST_MODULE)
			g_ptr_array_add(names, (char *)user->path);
	}
}

static void add_nearest_visitors(const TiaGuards *guards, const TiaFileCoverage *file, guint line,
				 const TiaUnit *function, GPtrArray *names)
{
	guint nearest =
		function ? nearest_visit(file, line, function->body_line, function->last_line)
			 : nearest_visit(file, line, 1, TIA_MAX_LINE);
	add_visitors(guards, file, nearest, nearest, names);
}

GPtrArray *tia_guards_near_line(TiaGuards *guards, const char *path, guint line)
{
	GPtrArray *names = g_ptr_array_new();
	const TiaFileCoverage *file = visited_file(guards, path);
	if (file)
		add_nearest_visitors(guards, file, line,
				     tia_source_function_at(tia_guards_outline(guards, path), line),
				     names);
	if (!names->len)
		add_recorded(guards, path, line, line, names);
	if (!names->len)
		add_namesakes(guards, path, names);
	if (!names->len && file)
		add_nearest_visitors(guards, file, line, NULL, names);
	if (!names->len)
		add_importers(guards, path, names);
	GPtrArray *near = in_order(names, path);
	g_ptr_array_set_size(near, (int)MIN(near->len, MAX_NEAR));
	return near;
}
