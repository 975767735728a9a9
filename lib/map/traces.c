#include "map/traces.h"

#include "base/path.h"
#include "base/strings.h"

#include <string.h>

TiaTrace *tia_map_keep_trace(TiaMap *map, TiaTrace *trace)
{
	if (trace)
		g_ptr_array_add(map->traces, tia_trace_ref(trace));
	return trace;
}

static TiaTrace *adopt(TiaMap *map, TiaTrace *trace)
{
	g_ptr_array_add(map->traces, trace);
	return trace;
}

TiaTrace *tia_map_outdate_trace(TiaMap *map, TiaTrace *trace)
{
	if (!tia_trace_is_known(trace))
		return trace;
	return adopt(map, tia_trace_new_group(trace->text, trace->parts, trace->count, TRUE));
}

static void add_root(GPtrArray *roots, TiaTrace *const *root)
{
	if (*root)
		g_ptr_array_add(roots, (gpointer)root);
}

GPtrArray *tia_map_roots(const TiaMap *map)
{
	GPtrArray *roots = g_ptr_array_new();
	if (!map->measured.tool)
		return roots;
	add_root(roots, &map->measured.startup);
	add_root(roots, &map->measured.collection);
	add_root(roots, &map->measured.departed);
	for (guint i = 0; i < map->files->len; i++) {
		add_root(roots, &tia_map_file(map, i)->import_trace);
		add_root(roots, &tia_map_file(map, i)->collection_trace);
	}
	for (guint i = 0; i < map->tests->len; i++)
		add_root(roots, &tia_map_test(map, i)->trace);
	return roots;
}

gboolean tia_measured_alike(const TiaMeasured *a, const TiaMeasured *b)
{
	return g_strcmp0(a->tool, b->tool) == 0 && g_strcmp0(a->scope, b->scope) == 0;
}

gboolean tia_may_set_coverage(const char *path)
{
	const char *name = tia_path_name(path);
	return strstr(name, "coveragerc") ||
	       g_strv_contains(TIA_STRV(".gittia", "pyproject.toml", "pytest.ini", "pytest.toml",
					"setup.cfg", "tox.ini"),
			       name);
}

typedef struct {
	TiaMap *map;
	gboolean (*keeps)(TiaTrace *trace, gpointer data);
	gpointer data;
	GHashTable *results; /* TiaTrace -> what takes its place, or NULL */
} Filter;

static TiaTrace *filter_trace(const Filter *filter, TiaTrace *trace);

static TiaTrace *filter_parts(const Filter *filter, TiaTrace *group)
{
	g_autoptr(GPtrArray) parts = g_ptr_array_sized_new(group->count);
	gboolean is_changed = FALSE, is_stale = group->is_stale;
	for (guint i = 0; i < group->count; i++) {
		TiaTrace *old = group->parts[i], *part = filter_trace(filter, old);
		is_changed |= part != old;
		if (part)
			g_ptr_array_add(parts, part);
		else /* A file in which nothing ran takes no line with it. */
			is_stale |= old->kind != TIA_TRACE_ARCS || old->count;
	}
	return is_changed ? adopt(filter->map,
				  tia_trace_new_group(group->text, (TiaTrace **)parts->pdata,
						      parts->len, is_stale))
			  : group;
}

static TiaTrace *filter_trace(const Filter *filter, TiaTrace *trace)
{
	gpointer known;
	if (g_hash_table_lookup_extended(filter->results, trace, NULL, &known))
		return known;
	TiaTrace *result = !filter->keeps(trace, filter->data) ? NULL
			   : trace->kind == TIA_TRACE_GROUP    ? filter_parts(filter, trace)
							       : trace;
	g_hash_table_insert(filter->results, trace, result);
	return result;
}

void tia_map_filter_traces(TiaMap *map, gboolean (*keeps)(TiaTrace *trace, gpointer data),
			   gpointer data)
{
	g_autoptr(GHashTable) results = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) roots = tia_map_roots(map);
	for (guint i = 0; i < roots->len; i++) {
		TiaTrace **root = roots->pdata[i];
		*root = filter_trace(&(Filter){map, keeps, data, results}, *root);
	}
}

void tia_map_note_departed(TiaMap *map, const TiaMap *before)
{
	if (!map->measured.tool || !tia_measured_alike(&map->measured, &before->measured))
		return;
	g_autoptr(TiaTraceWalk) walk = tia_trace_walk_new(NULL);
	g_autoptr(GPtrArray) kept = tia_map_roots(map);
	g_autoptr(GPtrArray) roots = tia_map_roots(before);
	tia_trace_walk(walk, map->measured.departed);
	g_hash_table_add(walk->seen, before->measured.startup);
	for (guint i = 0; i < kept->len; i++)
		g_hash_table_add(walk->seen, *(TiaTrace **)kept->pdata[i]);
	for (guint i = 0; i < roots->len; i++)
		tia_trace_walk(walk, *(TiaTrace **)roots->pdata[i]);
	if (walk->arcs->len)
		map->measured.departed =
			adopt(map, tia_trace_new_group("", (TiaTrace **)walk->arcs->pdata,
						       walk->arcs->len, FALSE));
}

TiaTraceWalk *tia_trace_walk_new(const TiaMap *map)
{
	TiaTraceWalk *walk = g_new(TiaTraceWalk, 1);
	*walk = (TiaTraceWalk){map, g_hash_table_new(NULL, NULL), g_ptr_array_new(), 0,
			       g_hash_table_new(g_str_hash, g_str_equal)};
	return walk;
}

void tia_trace_walk_free(TiaTraceWalk *walk)
{
	g_hash_table_unref(walk->seen);
	g_ptr_array_unref(walk->arcs);
	g_hash_table_unref(walk->imported);
	g_free(walk);
}

TiaTrace *tia_map_import_trace(const TiaMap *map, const char *path)
{
	guint file = tia_map_find_file(map, path);
	return file == TIA_NO_FILE ? NULL : tia_map_file(map, file)->import_trace;
}

/* A chain of imports can be of any length, so this does not recurse. */
void tia_trace_walk(TiaTraceWalk *walk, const TiaTrace *trace)
{
	g_autoptr(GPtrArray) stack = g_ptr_array_new();
	g_ptr_array_add(stack, (gpointer)trace);
	while (stack->len) {
		TiaTrace *next = g_ptr_array_steal_index_fast(stack, stack->len - 1);
		if (!next || !g_hash_table_add(walk->seen, next))
			continue;
		if (next->kind == TIA_TRACE_ARCS) {
			g_ptr_array_add(walk->arcs, next);
		} else if (next->kind == TIA_TRACE_GROUP) {
			for (guint i = 0; i < next->count; i++)
				g_ptr_array_add(stack, next->parts[i]);
		} else if (walk->map && g_hash_table_add(walk->imported, next->text)) {
			TiaTrace *import = tia_map_import_trace(walk->map, next->text);
			walk->n_unknown += !tia_trace_is_known(import);
			g_ptr_array_add(stack, import);
		}
	}
}

void tia_trace_walk_whole(TiaTraceWalk *walk, const TiaMap *map)
{
	tia_trace_walk(walk, map->measured.startup);
	tia_trace_walk(walk, map->measured.collection);
	for (guint i = 0; i < map->files->len; i++)
		if (tia_map_file(map, i)->flags & TIA_FILE_TESTS)
			tia_trace_walk(walk, tia_map_file(map, i)->collection_trace);
	for (guint i = 0; i < map->tests->len; i++)
		if (tia_map_test(map, i)->status != TIA_TEST_EXCLUDED)
			tia_trace_walk(walk, tia_map_test(map, i)->trace);
}
