#include "static/asv.h"

#include "base/path.h"
#include "source/modules.h"
#include "source/tokens.h"
#include "static/tool-settings.h"

static GPtrArray *benchmark_dirs(const TiaGraph *graph)
{
	GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);
	const char *path;
	json_t *content;
	json_object_foreach (graph->workspace->settings, path, content) {
		if (!g_str_has_prefix(tia_path_name(path), "asv.conf."))
			continue;
		const char *chosen = json_string_value(json_object_get(content, "benchmark_dir"));
		g_autofree char *home = tia_path_dir(path);
		char *dir = tia_tool_settings_path(home, chosen ? chosen : "benchmarks");
		if (dir)
			g_ptr_array_add(dirs, dir);
	}
	return dirs;
}

/* The part of a path below its benchmark directory, or NULL. */
static const char *below_any(const GPtrArray *dirs, const char *path)
{
	for (guint i = 0; i < dirs->len; i++)
		if (tia_path_below(dirs->pdata[i], path))
			return tia_path_below(dirs->pdata[i], path);
	return NULL;
}

GPtrArray *tia_asv_files(const TiaGraph *graph)
{
	g_autoptr(GPtrArray) dirs = benchmark_dirs(graph);
	GPtrArray *files = g_ptr_array_new();
	for (guint i = 0; dirs->len && i < graph->snapshot->tree->entries->len; i++) {
		TiaGraphFile *file = tia_graph_file(graph, i);
		if (g_str_has_suffix(file->path, ".py") && below_any(dirs, file->path))
			g_ptr_array_add(files, file);
	}
	return files;
}

static gboolean is_benchmark_name(const char *name)
{
	static const char pattern[] = "^((time|timeraw|mem|peakmem|track)_|"
				      "(Time|Timeraw|Mem|PeakMem|Track)[A-Z_]).";
	return g_regex_match_simple(pattern, name, 0, 0);
}

typedef struct {
	TiaSnapshot *snapshot;
	const GPtrArray *files;
	GHashTable *names;   /* found so far in one module */
	GHashTable *visited; /* the classes whose members one class has got */
} Search;

static void add_members(Search *search, const TiaOutline *outline, guint class, const char *prefix);

static const char *last_component(const char *chain)
{
	const char *dot = strrchr(chain, '.');
	return dot ? dot + 1 : chain;
}

/* Takes every class of that name, wherever among the benchmarks it is defined. */
static void add_members_by_name(Search *search, const char *name, const char *prefix)
{
	for (guint i = 0; i < search->files->len; i++) {
		const TiaGraphFile *file = search->files->pdata[i];
		const TiaOutline *outline = tia_snapshot_outline(search->snapshot, file->path);
		for (guint unit = 0; outline && unit < outline->n_units; unit++)
			if (outline->units[unit].shape.kind == TIA_UNIT_CLASS &&
			    g_str_equal(outline->units[unit].shape.name, name))
				add_members(search, outline, unit, prefix);
	}
}

static void add_members(Search *search, const TiaOutline *outline, guint class, const char *prefix)
{
	if (!g_hash_table_add(search->visited, &outline->units[class]))
		return;
	for (guint unit = class + 1; unit < outline->n_units; unit++) {
		const char *name = outline->units[unit].shape.name;
		if (tia_outline_owner(outline, unit) == class && is_benchmark_name(name) &&
		    !(outline->units[unit].shape.flags & TIA_UNIT_CONSTANT))
			g_hash_table_add(search->names, g_strconcat(prefix, name, NULL));
	}
	const TiaUsage *head = &outline->units[class].head;
	for (guint i = 0; i < head->n_refs; i++)
		if (head->refs[i].flags & TIA_REF_BASE)
			add_members_by_name(search, last_component(head->refs[i].chain), prefix);
}

/* ASV also takes what a module imports, under that module's name. */
static void add_globals(Search *search, const TiaOutline *outline, const char *prefix)
{
	for (guint unit = 0; unit < outline->n_units; unit++) {
		const TiaShape *shape = &outline->units[unit].shape;
		gboolean is_import = shape->kind == TIA_UNIT_IMPORT;
		if (*shape->name == '_' || tia_outline_owner(outline, unit) != TIA_NO_UNIT)
			continue;
		if ((shape->kind == TIA_UNIT_FUNCTION || is_import) &&
		    is_benchmark_name(shape->name))
			g_hash_table_add(search->names, g_strconcat(prefix, shape->name, NULL));
		g_autofree char *class_prefix = g_strconcat(prefix, shape->name, ".", NULL);
		g_hash_table_remove_all(search->visited);
		if (shape->kind == TIA_UNIT_CLASS)
			add_members(search, outline, unit, class_prefix);
		else if (is_import)
			add_members_by_name(search, shape->name, class_prefix);
	}
}

/* `benchmark_name = "..."` gives one a name that shows nothing of its module. */
static void add_chosen_names(Search *search, const char *path, const char *prefix)
{
	g_autoptr(GBytes) source = tia_files_read(search->snapshot->files, path);
	g_auto(TiaLexer) lexer;
	tia_lexer_init(&lexer, source ? g_bytes_get_data(source, NULL) : NULL,
		       source ? g_bytes_get_size(source) : 0);
	for (const TiaToken *line; (line = tia_lexer_next(&lexer));) {
		gboolean is_attribute = tia_token_is(line + 1, ".");
		const TiaToken *token = is_attribute ? line + 2 : line;
		if (!tia_token_is(token, "benchmark_name") || !tia_token_is(token + 1, "=") ||
		    token[2].kind != TIA_TOKEN_STRING)
			continue;
		g_autofree char *replaced =
			g_strdup_printf("%s%.*s", prefix, (int)line->length, line->text);
		g_hash_table_remove(search->names, replaced);
		g_hash_table_add(search->names, g_strndup(token[2].text, token[2].length));
	}
}

static char *module_prefix(const char *relative)
{
	g_autofree char *name = tia_module_name_of(relative);
	return g_strconcat(name, *name ? "." : "", NULL);
}

GPtrArray *tia_asv_benchmarks(const TiaGraph *graph, const GPtrArray *files)
{
	g_autoptr(GPtrArray) dirs = benchmark_dirs(graph);
	g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
	GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	for (guint i = 0; i < files->len; i++) {
		const char *path = ((TiaGraphFile *)files->pdata[i])->path;
		g_autoptr(GHashTable) names =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		Search search = {graph->snapshot, files, names, visited};
		g_autofree char *prefix = module_prefix(below_any(dirs, path));
		const TiaOutline *outline = tia_snapshot_outline(graph->snapshot, path);
		if (outline)
			add_globals(&search, outline, prefix);
		if (outline && outline->n_units && outline->units->shape.kind == TIA_UNIT_OPAQUE)
			g_hash_table_add(names, g_strconcat(prefix, "*", NULL));
		add_chosen_names(&search, path, prefix);

		guint count;
		g_autofree gpointer *sorted = g_hash_table_get_keys_as_array(names, &count);
		qsort(sorted, count, sizeof *sorted, tia_compare_strings);
		g_ptr_array_add(lists, g_strdupv((char **)sorted));
	}
	return lists;
}

/* The module's part of a benchmark's name, with its dot; else the whole name. */
static gsize module_length(const TiaChoice *choice)
{
	g_autofree char *dotted = module_prefix(choice->path);
	for (const char *tail = dotted; *tail; tail = strchr(tail, '.') + 1)
		if (g_str_has_prefix(choice->id, tail))
			return strlen(tail);
	return strlen(choice->id);
}

/* Whole modules match, so that benchmarks which they generate when imported do too. */
char *tia_asv_pattern(const TiaPlan *plan)
{
	if (plan->run_all)
		return g_strdup(".*");
	g_autoptr(GPtrArray) prefixes = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		g_autofree char *prefix =
			g_regex_escape_string(choice->id, (gint)module_length(choice));
		if (choice->cause &&
		    !g_ptr_array_find_with_equal_func(prefixes, prefix, g_str_equal, NULL))
			g_ptr_array_add(prefixes, g_steal_pointer(&prefix));
	}
	if (!prefixes->len)
		return g_strdup("(?!)");
	g_autofree char *alternatives = g_strjoinv("|", (char **)prefixes->pdata);
	return g_strdup_printf("^(%s)", alternatives);
}
