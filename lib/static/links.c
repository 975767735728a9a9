#include "static/links.h"

#include "base/lists.h"
#include "base/path.h"
#include "base/strings.h"
#include "inputs/pytest.h"
#include "source/modules.h"
#include "static/import-path.h"
#include "static/kinds.h"
#include "static/mentions.h"
#include "static/tool-settings.h"

#include <string.h>

typedef struct {
	TiaGraph *graph;
	TiaImportPath *imports;
	GHashTable *by_name;  /* a path's last component -> TiaGraphFile array */
	GHashTable *commands; /* the name of an installed script -> TiaGraphFile array */
	GPtrArray *found;     /* TiaGraphFile that are about to be linked */
	guint *last_user;     /* for each file, 1 + the index of the last one linked to it */
} Linker;

static void append_edge(GArray **edges, TiaEdge edge)
{
	if (!*edges)
		*edges = g_array_new(FALSE, FALSE, sizeof(TiaEdge));
	g_array_append_val(*edges, edge);
}

/*
 * Whether a guess leads from other code to a test. If those counted, one computed import would make
 * a library depend on all that its tests import.
 */
static gboolean is_far_fetched(const TiaGraphFile *user, const TiaGraphFile *used, TiaEdgeKind kind)
{
	if (kind == TIA_EDGE_STRING)
		return used->flags & TIA_GRAPH_TEST_MODULE &&
		       !(user->flags & TIA_GRAPH_TEST_MODULE) &&
		       !tia_kind_is_among_tests(user->path);
	return kind == TIA_EDGE_COMPUTED && !(user->flags & TIA_GRAPH_TEST_MODULE) &&
	       (used->flags & TIA_GRAPH_TEST_MODULE || tia_kind_is_conftest(used->path));
}

static void link_found(Linker *linker, TiaGraphFile *user, TiaEdgeKind kind, guint line)
{
	for (guint i = 0; i < linker->found->len; i++) {
		TiaGraphFile *used = linker->found->pdata[i];
		if (used == user || linker->last_user[used->index] == user->index + 1 ||
		    is_far_fetched(user, used, kind))
			continue;
		if (kind != TIA_EDGE_DOCTEST)
			linker->last_user[used->index] = user->index + 1;
		append_edge(&used->users, (TiaEdge){user, kind, line});
		append_edge(&user->uses, (TiaEdge){used, kind, line});
	}
	g_ptr_array_set_size(linker->found, 0);
}

/* Takes those of `files` that the user can see, or failing that all of them. */
static void find_among(Linker *linker, const TiaGraphFile *user, GPtrArray *files,
		       gboolean must_see)
{
	guint before = linker->found->len;
	for (guint i = 0; files && i < files->len; i++) {
		TiaGraphFile *file = files->pdata[i];
		if (!*file->package->dir ||
		    tia_import_path_can_see(linker->imports, user->package, file->package))
			g_ptr_array_add(linker->found, file);
	}
	if (files && !must_see && linker->found->len == before)
		g_ptr_array_extend(linker->found, files, NULL, NULL);
}

/* With no clue to the name, a test may import any module, and other code those beside it. */
static void find_computed(Linker *linker, const TiaGraphFile *user, const char *prefix)
{
	if (*prefix || !(user->flags & TIA_GRAPH_TEST_MODULE || tia_kind_is_conftest(user->path))) {
		g_autofree char *name =
			g_strconcat(prefix, g_str_has_suffix(prefix, ".") ? "**" : ".**", NULL);
		tia_import_path_resolve(linker->imports, user, name, FALSE, linker->found);
		return;
	}
	for (guint i = 0; i < linker->graph->files->len; i++) {
		TiaGraphFile *file = tia_graph_file(linker->graph, i);
		if (tia_kind_is_code(file->path) && !(file->flags & TIA_GRAPH_TEST_MODULE) &&
		    tia_import_path_can_see(linker->imports, user->package, file->package))
			g_ptr_array_add(linker->found, file);
	}
}

static void link_mention(Linker *linker, TiaGraphFile *user, const TiaMention *mention)
{
	TiaEdgeKind kind = TIA_EDGE_STRING;
	const char *name = mention->name;
	switch (mention->kind) {
	case TIA_MENTION_DOCTEST:
		kind = TIA_EDGE_DOCTEST;
		if (user->flags & TIA_GRAPH_TESTS)
			tia_import_path_resolve(linker->imports, user, name, FALSE, linker->found);
		break;
	case TIA_MENTION_IMPORT:
		kind = TIA_EDGE_IMPORT;
		tia_import_path_resolve(linker->imports, user, name, FALSE, linker->found);
		break;
	case TIA_MENTION_STRING: {
		tia_import_path_resolve(linker->imports, user, name, TRUE, linker->found);
		if (linker->found->len) {
			g_autofree char *program = g_strconcat(name, ".__main__", NULL);
			tia_import_path_resolve(linker->imports, user, program, TRUE,
						linker->found);
		}
		find_among(linker, user, g_hash_table_lookup(linker->commands, name), TRUE);
		break;
	}
	case TIA_MENTION_COMPUTED:
		kind = TIA_EDGE_COMPUTED;
		find_computed(linker, user, name);
		break;
	case TIA_MENTION_FILE:
		if (!g_str_equal(name, "__init__.py"))
			find_among(linker, user, g_hash_table_lookup(linker->by_name, name), FALSE);
		break;
	case TIA_MENTION_MARK:
	case TIA_MENTION_EXAMPLE:
		break;
	}
	link_found(linker, user, kind, mention->line);
}

static void find_path(Linker *linker, const char *dir, const char *name)
{
	g_autofree char *path = tia_path_join(dir, name);
	TiaGraphFile *file = tia_graph_find(linker->graph, path);
	if (file)
		g_ptr_array_add(linker->found, file);
}

static void find_above(Linker *linker, const TiaGraphFile *user, const char *name)
{
	for (g_autofree char *dir = g_strdup(user->path); *dir;)
		find_path(linker, tia_path_ascend(dir), name);
}

static void find_configured_plugins(Linker *linker, const TiaGraphFile *user, const char *dir)
{
	g_auto(GStrv) names =
		tia_pytest_option_values(tia_suites_at(linker->graph->suites, dir)->options, "-p");
	for (char **name = names; *name; name++)
		tia_import_path_resolve(linker->imports, user, *name, FALSE, linker->found);
}

/* What stands behind a symbolic link is used by whatever uses the link. */
static void link_target(Linker *linker, TiaGraphFile *file)
{
	const TiaSnapshot *snapshot = linker->graph->snapshot;
	const TiaTreeEntry *entry = tia_tree_find(snapshot->tree, file->path);
	if (!entry || !tia_tree_entry_is_link(entry))
		return;
	g_autofree char *absolute =
		g_build_filename(snapshot->project->repo->root, file->path, NULL);
	g_autofree char *target = g_file_read_link(absolute, NULL);
	g_autofree char *dir = tia_path_dir(file->path);
	g_autofree char *path = target ? tia_tool_settings_path(dir, target) : NULL;
	if (path)
		find_path(linker, "", path);
	link_found(linker, file, TIA_EDGE_STRING, 0);
}

static void link_file(Linker *linker, TiaGraphFile *file)
{
	TiaMention mention;
	for (gsize offset = 0; tia_mentions_next(file->mentions, &offset, &mention);)
		if (mention.kind == TIA_MENTION_IMPORT)
			link_mention(linker, file, &mention);
	for (gsize offset = 0; tia_mentions_next(file->mentions, &offset, &mention);)
		if (mention.kind != TIA_MENTION_IMPORT)
			link_mention(linker, file, &mention);

	g_autofree char *stem = tia_module_stem(file->path);
	if (g_str_has_suffix(file->path, ".pyx"))
		find_among(linker, file,
			   (GPtrArray *)tia_import_path_files_at(linker->imports, stem), FALSE);
	find_above(linker, file, "__init__.py");
	link_found(linker, file, TIA_EDGE_PACKAGE, 0);
	if (!(file->flags & TIA_GRAPH_TESTS))
		return;
	g_autofree char *dir = tia_path_dir(file->path);
	find_above(linker, file, "conftest.py");
	find_configured_plugins(linker, file, dir);
	find_configured_plugins(linker, file, linker->graph->snapshot->project->directory);
	link_found(linker, file,
		   file->flags & TIA_GRAPH_TEST_MODULE ? TIA_EDGE_PLUGIN : TIA_EDGE_DOCTEST, 0);
}

static void read_entry_points(Linker *linker, TiaPackage *package, json_t *table,
			      gboolean are_commands)
{
	g_autofree char *path = tia_path_join(package->dir, "pyproject.toml");
	const TiaGraphFile manifest = {.path = path, .package = package};
	const char *name;
	json_t *value;
	json_object_foreach (table, name, value) {
		const char *target = json_is_string(value) ? json_string_value(value) : "";
		g_autofree char *module = g_strndup(target, strcspn(target, ": "));
		g_autoptr(GPtrArray) files = g_ptr_array_new();
		tia_import_path_resolve(linker->imports, &manifest, module, FALSE, files);
		if (are_commands)
			g_ptr_array_extend(tia_lists_at(linker->commands, name), files, NULL, NULL);
		for (guint i = 0; !are_commands && i < files->len; i++)
			((TiaGraphFile *)files->pdata[i])->flags |= TIA_GRAPH_ENTRY_POINT;
	}
}

static void read_manifest(Linker *linker, TiaPackage *package)
{
	for (const char *const *key =
		     TIA_STRV("project/scripts", "project/gui-scripts", "tool/poetry/scripts");
	     *key; key++)
		read_entry_points(linker, package, tia_json_at(package->manifest, *key), TRUE);
	for (const char *const *key = TIA_STRV("project/entry-points", "tool/poetry/plugins"); *key;
	     key++) {
		json_t *groups = tia_json_at(package->manifest, *key);
		const char *name;
		json_t *group;
		json_object_foreach (groups, name, group)
			read_entry_points(linker, package, group, FALSE);
	}
}

static void add_undeclared_needs(const TiaGraphFile *file)
{
	for (guint i = 0; file->uses && i < file->uses->len; i++) {
		const TiaEdge *edge = &g_array_index(file->uses, TiaEdge, i);
		if (edge->kind == TIA_EDGE_IMPORT)
			tia_package_add_need(file->package, edge->file->package);
	}
}

static void link_files(TiaGraph *graph, const char *const *source_roots)
{
	g_autoptr(TiaImportPath) imports = tia_import_path_new(graph, source_roots);
	g_autoptr(GHashTable) by_name = tia_lists_new();
	g_autoptr(GHashTable) commands = tia_lists_new();
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	g_autofree guint *last_user = g_new0(guint, graph->files->len + 1);
	Linker linker = {graph, imports, by_name, commands, found, last_user};

	for (guint i = 0; i < graph->workspace->packages->len; i++)
		read_manifest(&linker, graph->workspace->packages->pdata[i]);
	for (guint i = 0; i < graph->files->len; i++)
		g_ptr_array_add(
			tia_lists_at(by_name, tia_path_name(tia_graph_file(graph, i)->path)),
			tia_graph_file(graph, i));
	for (guint i = 0; i < graph->files->len; i++) {
		link_target(&linker, tia_graph_file(graph, i));
		if (tia_graph_file(graph, i)->mentions)
			link_file(&linker, tia_graph_file(graph, i));
	}
	for (guint i = 0; i < graph->files->len; i++)
		add_undeclared_needs(tia_graph_file(graph, i));
}

TiaGraph *tia_graph_build(TiaSnapshot *snapshot, const GPtrArray *removed,
			  const char *const *source_roots)
{
	TiaGraph *graph = tia_graph_new(snapshot, removed);
	if (!source_roots || !*source_roots)
		source_roots =
			tia_config_get_all(snapshot->project->repo->config, "tia.sourceroot");
	link_files(graph, source_roots);
	return graph;
}
