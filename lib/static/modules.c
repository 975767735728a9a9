#include "static/modules.h"

#include "base/path.h"
#include "git/git.h"
#include "static/kinds.h"

#include <string.h>

/* A directory that may be on the import path. */
typedef struct {
	char *dir;
	const TiaPackage *package;
	gboolean is_declared; /* otherwise it merely is no package itself */
} Root;

struct TiaModules {
	const TiaGraph *graph;
	gboolean is_overridden; /* the user has named the roots */
	GHashTable *stems;	/* stem -> TiaGraphFile array */
	GHashTable *children;	/* directory -> array of the stems and directories in it */
	GHashTable *roots;	/* directory -> Root */
	GHashTable *tops;	/* top-level name -> array of the Root that hold it */
	GHashTable *closures;	/* TiaPackage -> the set that it can see */
};

static GHashTable *new_index(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *list_at(GHashTable *index, const char *key, GDestroyNotify free_item)
{
	GPtrArray *list = g_hash_table_lookup(index, key);
	if (!list) {
		list = g_ptr_array_new_with_free_func(free_item);
		g_hash_table_insert(index, g_strdup(key), list);
	}
	return list;
}

const GPtrArray *tia_modules_at(const TiaModules *modules, const char *stem)
{
	return g_hash_table_lookup(modules->stems, stem);
}

static gboolean is_known(const TiaModules *modules, const char *stem)
{
	return g_hash_table_contains(modules->stems, stem) ||
	       g_hash_table_contains(modules->children, stem);
}

static void add_to_parent(TiaModules *modules, const char *stem)
{
	if (!*stem || is_known(modules, stem))
		return;
	g_autofree char *dir = tia_path_dir(stem);
	add_to_parent(modules, dir);
	g_ptr_array_add(list_at(modules->children, dir, g_free), g_strdup(stem));
}

static void root_free(gpointer data)
{
	g_free(((Root *)data)->dir);
	g_free(data);
}

static void add_root(TiaModules *modules, const char *dir, gboolean is_declared)
{
	const GPtrArray *children = dir ? g_hash_table_lookup(modules->children, dir) : NULL;
	if (!children || g_hash_table_contains(modules->roots, dir))
		return;
	Root *root = g_new(Root, 1);
	*root = (Root){g_strdup(dir), tia_workspace_owner(modules->graph->workspace, dir),
		       is_declared};
	g_hash_table_insert(modules->roots, root->dir, root);
	for (guint i = 0; i < children->len; i++)
		g_ptr_array_add(list_at(modules->tops, tia_path_name(children->pdata[i]), NULL),
				root);
}

static void add_declared_roots(TiaModules *modules, const GPtrArray *dirs)
{
	for (guint i = 0; i < dirs->len; i++)
		add_root(modules, dirs->pdata[i], TRUE);
}

static void find_roots(TiaModules *modules, const char *const *chosen)
{
	const TiaGraph *graph = modules->graph;
	for (; *chosen; chosen++) {
		g_autofree char *dir = tia_tool_settings_path("", *chosen);
		add_root(modules, dir, TRUE);
	}
	for (guint i = 0; !modules->is_overridden && i < graph->workspace->packages->len; i++) {
		const TiaPackage *package = graph->workspace->packages->pdata[i];
		add_declared_roots(modules, package->roots);
		add_declared_roots(modules,
				   tia_suites_at(graph->suites, package->dir)->import_roots);
	}
	if (!modules->is_overridden)
		add_declared_roots(modules,
				   tia_suites_at(graph->suites, graph->snapshot->project->directory)
					   ->import_roots);

	g_autoptr(GList) dirs =
		g_list_sort(g_hash_table_get_keys(modules->children), (GCompareFunc)strcmp);
	for (const GList *dir = dirs; dir; dir = dir->next) {
		g_autofree char *path = tia_path_join(dir->data, "__init__.py");
		const TiaGraphFile *init = tia_graph_find(graph, path);
		if (!init || init->flags & TIA_GRAPH_REMOVED)
			add_root(modules, dir->data, FALSE);
	}
}

TiaModules *tia_modules_new(const TiaGraph *graph, const char *const *source_roots)
{
	TiaModules *modules = g_new(TiaModules, 1);
	*modules = (TiaModules){
		.graph = graph,
		.is_overridden = *source_roots != NULL,
		.stems = new_index(),
		.children = new_index(),
		.roots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, root_free),
		.tops = new_index(),
		.closures =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
	};
	for (guint i = 0; i < graph->files->len; i++) {
		TiaGraphFile *file = tia_graph_file(graph, i);
		if (!tia_kind_is_code(file->path))
			continue;
		g_autofree char *stem = tia_module_stem(file->path);
		add_to_parent(modules, stem);
		g_ptr_array_add(list_at(modules->stems, stem, NULL), file);
	}
	find_roots(modules, source_roots);
	return modules;
}

void tia_modules_free(TiaModules *modules)
{
	g_hash_table_unref(modules->closures);
	g_hash_table_unref(modules->tops);
	g_hash_table_unref(modules->roots);
	g_hash_table_unref(modules->children);
	g_hash_table_unref(modules->stems);
	g_free(modules);
}

gboolean tia_modules_can_see(TiaModules *modules, const TiaPackage *user, const TiaPackage *used)
{
	if (user == used || !*user->dir)
		return TRUE;
	if (!g_hash_table_contains(modules->closures, user))
		g_hash_table_insert(modules->closures, (gpointer)user, tia_package_closure(user));
	return g_hash_table_contains(g_hash_table_lookup(modules->closures, user), used);
}

static gboolean add_files(const TiaModules *modules, const char *stem, GPtrArray *found)
{
	GPtrArray *files = g_hash_table_lookup(modules->stems, stem);
	if (files)
		g_ptr_array_extend(found, files, NULL, NULL);
	return files != NULL;
}

static void add_children(const TiaModules *modules, const char *dir, gboolean is_deep,
			 GPtrArray *found)
{
	const GPtrArray *children = g_hash_table_lookup(modules->children, dir);
	for (guint i = 0; children && i < children->len; i++) {
		add_files(modules, children->pdata[i], found);
		if (is_deep)
			add_children(modules, children->pdata[i], TRUE, found);
	}
}

/* Follows a dotted name down from `dir`. Returns how many components led to the last file. */
static guint descend(const TiaModules *modules, const char *dir, const char *name, GPtrArray *found)
{
	g_autoptr(GString) stem = g_string_new(dir);
	guint deepest = 0;
	for (guint depth = 1; *name; depth++) {
		if (*name == '*') {
			add_children(modules, stem->str, name[1] == '*', found);
			break;
		}
		gsize length = strcspn(name, ".");
		if (stem->len)
			g_string_append_c(stem, '/');
		g_string_append_len(stem, name, (gssize)length);
		name += length + (name[length] == '.');
		if (add_files(modules, stem->str, found))
			deepest = depth;
		else if (!is_known(modules, stem->str))
			break;
	}
	return deepest;
}

static void resolve_relative(const TiaModules *modules, const TiaGraphFile *user, const char *name,
			     GPtrArray *found)
{
	g_autofree char *dir = g_strdup(user->path);
	for (; *name == '.'; name++)
		tia_path_ascend(dir);
	add_files(modules, dir, found);
	descend(modules, dir, name, found);
}

/* Whether the user can be expected to have a root on its import path. */
static gboolean is_near(TiaModules *modules, const TiaGraphFile *user, const Root *root,
			const char *top, gboolean is_guess)
{
	if (tia_path_below(root->dir, user->path))
		return TRUE;
	if (!root->is_declared)
		return !modules->is_overridden && !is_guess && root->package == user->package;
	/* Every package has its own of these. */
	return !g_strv_contains(TIA_STRV("tests", "test", "conftest"), top) &&
	       tia_modules_can_see(modules, user->package, root->package);
}

void tia_modules_resolve(TiaModules *modules, const TiaGraphFile *user, const char *name,
			 gboolean is_guess, GPtrArray *found)
{
	if (*name == '.') {
		resolve_relative(modules, user, name, found);
		return;
	}
	g_autofree char *top = g_strndup(name, strcspn(name, "."));
	const GPtrArray *roots = g_hash_table_lookup(modules->tops, top);
	gboolean is_bare_guess = is_guess && g_str_equal(top, name);
	guint deepest = 0;
	for (guint i = 0; roots && i < roots->len; i++) {
		const Root *root = roots->pdata[i];
		guint depth = is_near(modules, user, root, top, is_bare_guess)
				      ? descend(modules, root->dir, name, found)
				      : 0;
		deepest = MAX(deepest, depth);
	}
	/* A dependency that nobody declared works all the same in a shared environment. */
	for (guint i = 0; roots && !is_bare_guess && i < roots->len; i++) {
		const Root *root = roots->pdata[i];
		if (!root->is_declared || is_near(modules, user, root, top, FALSE))
			continue;
		gint before = (gint)found->len;
		if (descend(modules, root->dir, name, found) <= MAX(deepest, is_guess ? 1U : 0U))
			g_ptr_array_set_size(found, before);
	}
}
