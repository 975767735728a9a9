#include "static/graph.h"

#include "base/path.h"
#include "base/progress.h"
#include "static/cache.h"
#include "static/kinds.h"
#include "static/mentions.h"

#include <string.h>

static void file_free(gpointer data)
{
	TiaGraphFile *file = data;
	g_clear_pointer(&file->mentions, g_bytes_unref);
	g_clear_pointer(&file->users, g_array_unref);
	g_clear_pointer(&file->uses, g_array_unref);
	g_free(file);
}

static guint test_flags(const TiaGraph *graph, const char *path)
{
	const char *start = graph->snapshot->project->directory;
	g_autofree char *dir = tia_path_dir(path);
	const TiaSuite *command = tia_suites_at(graph->suites, start);
	const TiaSuite *nearest = tia_suites_at(graph->suites, dir);
	guint flags = 0;
	if (tia_suite_takes(command, path) && tia_suite_visits(command, start, path))
		flags = TIA_GRAPH_TESTS | TIA_GRAPH_IN_SUITE;
	else if (tia_suite_takes(nearest, path))
		flags = TIA_GRAPH_TESTS;
	if (flags &&
	    tia_suite_takes_as_module(flags & TIA_GRAPH_IN_SUITE ? command : nearest, path))
		flags |= TIA_GRAPH_TEST_MODULE;
	return flags;
}

static TiaGraphFile *add_file(TiaGraph *graph, const char *path, guint flags)
{
	TiaGraphFile *file = g_new(TiaGraphFile, 1);
	*file = (TiaGraphFile){.path = path,
			       .index = graph->files->len,
			       .flags = flags | test_flags(graph, path),
			       .package = tia_workspace_owner(graph->workspace, path)};
	g_ptr_array_add(graph->files, file);
	g_hash_table_insert(graph->by_path, (char *)path, file);
	return file;
}

/* A link's id is that of its target's name, and says nothing of the content. */
static GBytes *mentions_of(TiaSnapshot *snapshot, TiaCache *cache, const TiaTreeEntry *entry)
{
	gboolean is_cacheable = !tia_tree_entry_is_link(entry);
	GBytes *known = is_cacheable ? tia_cache_get(cache, entry) : NULL;
	if (known)
		return g_bytes_ref(known);
	g_autoptr(GBytes) content = tia_files_read(snapshot->files, entry->path);
	if (!content)
		return NULL;
	gsize length;
	const char *text = g_bytes_get_data(content, &length);
	GBytes *mentions = tia_kind_is_code(entry->path) ? tia_mentions_of_code(text, length)
							 : tia_mentions_of_text(text, length);
	return is_cacheable ? g_bytes_ref(tia_cache_put(cache, entry, mentions)) : mentions;
}

static void read_file(TiaGraphFile *file, TiaSnapshot *snapshot, TiaCache *cache,
		      const TiaTreeEntry *entry)
{
	gboolean is_code = tia_kind_is_code(entry->path);
	if (tia_tree_entry_is_submodule(entry) || !(is_code || file->flags & TIA_GRAPH_TESTS))
		return;
	file->mentions = mentions_of(snapshot, cache, entry);
	if (!file->mentions && !tia_tree_entry_is_link(entry))
		file->flags |= TIA_GRAPH_UNREADABLE;
	/* By default pytest takes any test*.txt, and most of those are data. */
	if (!is_code && file->mentions && !g_bytes_get_size(file->mentions))
		file->flags = 0;
}

TiaGraph *tia_graph_new(TiaSnapshot *snapshot, const GPtrArray *removed)
{
	TiaGraph *graph = g_new(TiaGraph, 1);
	graph->snapshot = snapshot;
	graph->workspace = tia_workspace_read(snapshot);
	graph->suites = tia_suites_new(snapshot, graph->workspace->settings);
	graph->files = g_ptr_array_new_with_free_func(file_free);
	graph->by_path = g_hash_table_new(g_str_hash, g_str_equal);

	g_autoptr(TiaCache) cache = tia_cache_open(snapshot->project->database,
						   "mentions " G_STRINGIFY(TIA_MENTIONS_VERSION));
	for (guint i = 0; i < snapshot->tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(snapshot->tree, i);
		read_file(add_file(graph, entry->path, 0), snapshot, cache, entry);
		tia_progress("reading imports", i + 1, snapshot->tree->entries->len);
	}
	for (guint i = 0; removed && i < removed->len; i++)
		add_file(graph, removed->pdata[i], TIA_GRAPH_REMOVED);
	return graph;
}

void tia_graph_free(TiaGraph *graph)
{
	g_hash_table_unref(graph->by_path);
	g_ptr_array_unref(graph->files);
	tia_suites_free(graph->suites);
	tia_workspace_free(graph->workspace);
	g_free(graph);
}

TiaGraphFile *tia_graph_find(const TiaGraph *graph, const char *path)
{
	return g_hash_table_lookup(graph->by_path, path);
}

static void hop_to_users(GArray *hops, guint8 *is_reached, guint from, gboolean by_doctest)
{
	const TiaGraphFile *file = g_array_index(hops, TiaHop, from).edge.file;
	for (guint i = 0; file->users && i < file->users->len; i++) {
		TiaHop hop = {g_array_index(file->users, TiaEdge, i), file};
		if (is_reached[hop.edge.file->index] ||
		    (hop.edge.kind == TIA_EDGE_DOCTEST) != by_doctest)
			continue;
		is_reached[hop.edge.file->index] = TRUE;
		g_array_append_val(hops, hop);
	}
}

GArray *tia_graph_reach(const TiaGraph *graph, const GPtrArray *starts)
{
	GArray *hops = g_array_new(FALSE, FALSE, sizeof(TiaHop));
	g_autofree guint8 *is_reached = g_new0(guint8, graph->files->len + 1);
	for (guint i = 0; i < starts->len; i++) {
		TiaHop hop = {.edge.file = starts->pdata[i]};
		is_reached[hop.edge.file->index] = TRUE;
		g_array_append_val(hops, hop);
	}
	for (guint i = 0; i < hops->len; i++)
		hop_to_users(hops, is_reached, i, FALSE);
	/* Importing a module does not run its doctests, so a search ends after such an edge. */
	for (guint i = 0, count = hops->len; i < count; i++)
		hop_to_users(hops, is_reached, i, TRUE);
	return hops;
}

GHashTable *tia_graph_closure(const GPtrArray *starts)
{
	GHashTable *closure = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) pending = g_ptr_array_copy((GPtrArray *)starts, NULL, NULL);
	while (pending->len) {
		TiaGraphFile *file = g_ptr_array_steal_index_fast(pending, pending->len - 1);
		if (!g_hash_table_add(closure, file))
			continue;
		for (guint i = 0; file->uses && i < file->uses->len; i++)
			if (g_array_index(file->uses, TiaEdge, i).kind != TIA_EDGE_DOCTEST)
				g_ptr_array_add(pending,
						g_array_index(file->uses, TiaEdge, i).file);
	}
	return closure;
}

typedef enum {
	DIRECT,
	TESTS,
} Dependents;

static GPtrArray *list_dependents(const TiaGraph *graph, const char *path, Dependents wanted)
{
	GPtrArray *paths = g_ptr_array_new();
	TiaGraphFile *start = tia_graph_find(graph, path);
	g_autoptr(GPtrArray) starts = g_ptr_array_new();
	if (start)
		g_ptr_array_add(starts, start);
	g_autoptr(GArray) hops = tia_graph_reach(graph, starts);
	for (guint i = 0; i < hops->len; i++) {
		const TiaHop *hop = &g_array_index(hops, TiaHop, i);
		if (wanted == TESTS ? (hop->edge.file->flags & TIA_GRAPH_TESTS) != 0
				    : hop->from == start)
			g_ptr_array_add(paths, (char *)hop->edge.file->path);
	}
	g_ptr_array_sort(paths, tia_compare_strings);
	return paths;
}

GPtrArray *tia_graph_direct_dependents(const TiaGraph *graph, const char *path)
{
	return list_dependents(graph, path, DIRECT);
}

GPtrArray *tia_graph_tests_reaching(const TiaGraph *graph, const char *path)
{
	return list_dependents(graph, path, TESTS);
}

static gboolean has_marker(const TiaGraphFile *file, const char *name)
{
	TiaMention mention;
	for (gsize offset = 0;
	     file->mentions && tia_mentions_next(file->mentions, &offset, &mention);)
		if (mention.kind == TIA_MENTION_MARK && g_str_equal(mention.name, name))
			return TRUE;
	return FALSE;
}

gboolean tia_file_matches_tests(const TiaGraphFile *file, const char *const *patterns)
{
	for (; *patterns; patterns++) {
		g_autofree char *path = tia_path_of_test(*patterns);
		if (g_str_has_prefix(path, "mark:") ? has_marker(file, path + strlen("mark:"))
						    : tia_path_matches(path, file->path))
			return TRUE;
	}
	return FALSE;
}
