#include "static/import-path.h"

#include "base/lists.h"
#include "base/path.h"
#include "base/strings.h"
#include "source/modules.h"
#include "static/kinds.h"
#include "static/tool-settings.h"

#include <string.h>

/* A directory that may be on the import path. */
typedef struct {
	char *dir;
	const TiaPackage *package;
	gboolean is_declared; /* by the project; else it is a guess, as it has no __init__.py */
} Root;

struct TiaImportPath {
	const TiaGraph *graph;
	gboolean is_overridden;	 /* the user has named the roots */
	TiaModuleIndex *modules; /* with a TiaGraphFile for each source, stub and declaration */
	GHashTable *roots;	 /* directory -> Root */
	GHashTable *tops;	 /* top-level name -> array of the Root that hold it */
	GHashTable *closures;	 /* TiaPackage -> the set that it can see */
};

const GPtrArray *tia_import_path_files_at(const TiaImportPath *imports, const char *stem)
{
	return tia_module_index_items(imports->modules, stem);
}

static void root_free(gpointer data)
{
	g_free(((Root *)data)->dir);
	g_free(data);
}

static void add_root(TiaImportPath *imports, const char *dir, gboolean is_declared)
{
	const GPtrArray *children = dir ? tia_module_index_children(imports->modules, dir) : NULL;
	if (!children || g_hash_table_contains(imports->roots, dir))
		return;
	Root *root = g_new(Root, 1);
	*root = (Root){g_strdup(dir), tia_workspace_owner(imports->graph->workspace, dir),
		       is_declared};
	g_hash_table_insert(imports->roots, root->dir, root);
	for (guint i = 0; i < children->len; i++)
		g_ptr_array_add(tia_lists_at(imports->tops, tia_path_name(children->pdata[i])),
				root);
}

static void add_declared_roots(TiaImportPath *imports, const GPtrArray *dirs)
{
	for (guint i = 0; i < dirs->len; i++)
		add_root(imports, dirs->pdata[i], TRUE);
}

static void find_roots(TiaImportPath *imports, const char *const *chosen)
{
	const TiaGraph *graph = imports->graph;
	for (; *chosen; chosen++) {
		g_autofree char *dir = tia_tool_settings_path("", *chosen);
		add_root(imports, dir, TRUE);
	}
	for (guint i = 0; !imports->is_overridden && i < graph->workspace->packages->len; i++) {
		const TiaPackage *package = graph->workspace->packages->pdata[i];
		add_declared_roots(imports, package->roots);
		add_declared_roots(imports,
				   tia_suites_at(graph->suites, package->dir)->import_roots);
	}
	if (!imports->is_overridden)
		add_declared_roots(imports,
				   tia_suites_at(graph->suites, graph->snapshot->project->directory)
					   ->import_roots);

	g_autoptr(GList) dirs = tia_module_index_dirs(imports->modules);
	for (const GList *dir = dirs; dir; dir = dir->next) {
		g_autofree char *path = tia_path_join(dir->data, "__init__.py");
		const TiaGraphFile *init = tia_graph_find(graph, path);
		if (!init || init->flags & TIA_GRAPH_REMOVED)
			add_root(imports, dir->data, FALSE);
	}
}

TiaImportPath *tia_import_path_new(const TiaGraph *graph, const char *const *source_roots)
{
	TiaImportPath *imports = g_new(TiaImportPath, 1);
	*imports = (TiaImportPath){
		.graph = graph,
		.is_overridden = *source_roots != NULL,
		.modules = tia_module_index_new(),
		.roots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, root_free),
		.tops = tia_lists_new(),
		.closures =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
	};
	for (guint i = 0; i < graph->files->len; i++) {
		TiaGraphFile *file = tia_graph_file(graph, i);
		if (!tia_kind_is_code(file->path))
			continue;
		g_autofree char *stem = tia_module_stem(file->path);
		tia_module_index_add(imports->modules, stem, file);
	}
	find_roots(imports, source_roots);
	return imports;
}

void tia_import_path_free(TiaImportPath *imports)
{
	g_hash_table_unref(imports->closures);
	g_hash_table_unref(imports->tops);
	g_hash_table_unref(imports->roots);
	tia_module_index_free(imports->modules);
	g_free(imports);
}

gboolean tia_import_path_can_see(TiaImportPath *imports, const TiaPackage *user,
				 const TiaPackage *used)
{
	if (user == used || !*user->dir)
		return TRUE;
	if (!g_hash_table_contains(imports->closures, user))
		g_hash_table_insert(imports->closures, (gpointer)user, tia_package_closure(user));
	return g_hash_table_contains(g_hash_table_lookup(imports->closures, user), used);
}

/* Whether the importing file can be expected to have a root on its import path. */
static gboolean is_near(TiaImportPath *imports, const TiaGraphFile *user, const Root *root,
			const char *top, gboolean is_guess)
{
	if (tia_path_below(root->dir, user->path))
		return TRUE;
	if (!root->is_declared)
		return !imports->is_overridden && !is_guess && root->package == user->package;
	/* Each package has its own tests and conftest, and does not mean another's. */
	return !g_strv_contains(TIA_STRV("tests", "test", "conftest"), top) &&
	       tia_import_path_can_see(imports, user->package, root->package);
}

void tia_import_path_resolve(TiaImportPath *imports, const TiaGraphFile *user, const char *name,
			     gboolean is_guess, GPtrArray *found)
{
	if (*name == '.') {
		tia_module_index_resolve_relative(imports->modules, user->path, name, found);
		return;
	}
	g_autofree char *top = g_strndup(name, strcspn(name, "."));
	const GPtrArray *roots = g_hash_table_lookup(imports->tops, top);
	gboolean is_bare_guess = is_guess && g_str_equal(top, name);
	guint deepest = 0;
	for (guint i = 0; roots && i < roots->len; i++) {
		const Root *root = roots->pdata[i];
		guint depth =
			is_near(imports, user, root, top, is_bare_guess)
				? tia_module_index_resolve(imports->modules, root->dir, name, found)
				: 0;
		deepest = MAX(deepest, depth);
	}
	/* A dependency that nobody declared works all the same in a shared environment. */
	for (guint i = 0; roots && !is_bare_guess && i < roots->len; i++) {
		const Root *root = roots->pdata[i];
		if (!root->is_declared || is_near(imports, user, root, top, FALSE))
			continue;
		gint before = (gint)found->len;
		if (tia_module_index_resolve(imports->modules, root->dir, name, found) <=
		    MAX(deepest, is_guess ? 1U : 0U))
			g_ptr_array_set_size(found, before);
	}
}
