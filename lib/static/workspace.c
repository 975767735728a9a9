#include "static/workspace.h"

#include "base/path.h"
#include "base/strings.h"
#include "static/kinds.h"
#include "static/tool-settings.h"

#include <fnmatch.h>
#include <string.h>

static void package_free(gpointer data)
{
	TiaPackage *package = data;
	g_ptr_array_unref(package->roots);
	g_ptr_array_unref(package->needs);
	g_free(package->name);
	g_free(package->dir);
	g_free(package);
}

static const char *declared_name(json_t *settings, const char *dir)
{
	json_t *manifest = tia_tool_settings_file(settings, dir, "pyproject.toml");
	json_t *names[] = {
		tia_json_at(manifest, "project/name"),
		tia_json_at(manifest, "tool/poetry/name"),
		tia_json_at(tia_tool_settings_file(settings, dir, "setup.cfg"), "metadata/name"),
	};
	for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
		if (json_string_length(names[i]))
			return json_string_value(names[i]);
	return NULL;
}

/* Adds it if it is new. */
static TiaPackage *package_at(TiaWorkspace *workspace, const char *dir)
{
	TiaPackage *package = g_hash_table_lookup(workspace->by_dir, dir);
	if (package)
		return package;
	const char *name = declared_name(workspace->settings, dir);
	package = g_new(TiaPackage, 1);
	*package = (TiaPackage){
		.dir = g_strdup(dir),
		.name = g_utf8_make_valid(name	 ? name
					  : *dir ? tia_path_name(dir)
						 : "root",
					  -1),
		.manifest = tia_tool_settings_file(workspace->settings, dir, "pyproject.toml"),
		.needs = g_ptr_array_new(),
		.roots = g_ptr_array_new_with_free_func(g_free),
	};
	g_ptr_array_add(workspace->packages, package);
	g_hash_table_insert(workspace->by_dir, package->dir, package);
	return package;
}

static gboolean matches_glob(json_t *globs, const char *base, const char *dir)
{
	g_auto(GStrv) words = tia_json_words(globs);
	for (char **word = words; *word; word++) {
		g_autofree char *glob = tia_tool_settings_path(base, *word);
		if (glob && fnmatch(glob, dir, strstr(glob, "**") ? 0 : FNM_PATHNAME) == 0)
			return TRUE;
	}
	return FALSE;
}

/*
 * Below a uv workspace, its list of members decides. Elsewhere, a project in a folder of tests is
 * only test data.
 */
static gboolean is_member(json_t *settings, const char *dir)
{
	for (g_autofree char *above = g_strdup(dir); *above;) {
		tia_path_ascend(above);
		json_t *uv = tia_json_at(tia_tool_settings_file(settings, above, "pyproject.toml"),
					 "tool/uv/workspace");
		if (uv)
			return matches_glob(json_object_get(uv, "members"), above, dir) &&
			       !matches_glob(json_object_get(uv, "exclude"), above, dir);
	}
	g_autofree char *parent = tia_path_dir(dir);
	return !tia_kind_is_among_tests(parent);
}

static gboolean has_file(const TiaTree *tree, const char *dir, const char *name)
{
	g_autofree char *path = tia_path_join(dir, name);
	return tia_tree_find(tree, path) != NULL;
}

static void find_packages(TiaWorkspace *workspace, const TiaTree *tree)
{
	package_at(workspace, "");
	for (guint i = 0; i < tree->entries->len; i++) {
		const char *path = tia_tree_at(tree, i)->path;
		gboolean is_script = g_str_equal(tia_path_name(path), "setup.py");
		if (!is_script && !g_str_equal(tia_path_name(path), "pyproject.toml"))
			continue;
		g_autofree char *dir = tia_path_dir(path);
		gboolean is_project = is_script ? !has_file(tree, dir, "__init__.py")
						: declared_name(workspace->settings, dir) != NULL;
		if (is_project && is_member(workspace->settings, dir))
			package_at(workspace, dir);
	}
}

/* The name that a requirement starts with, in the normal form of PEP 503. */
static char *normal_name(const char *requirement)
{
	GString *name = g_string_new(NULL);
	for (const char *c = requirement + strspn(requirement, " \t");
	     g_ascii_isalnum(*c) || (*c && strchr("-_.", *c)); c++)
		if (g_ascii_isalnum(*c))
			g_string_append_c(name, g_ascii_tolower(*c));
		else if (!g_str_has_suffix(name->str, "-"))
			g_string_append_c(name, '-');
	return g_string_free(name, FALSE);
}

/* What a manifest asks for. */
typedef struct {
	GPtrArray *names; /* normalised */
	GPtrArray *paths; /* as written */
} Requirements;

/* Takes a requirement, or lists and tables of them. */
static void add_requirements(Requirements *found, json_t *value)
{
	const char *text = json_string_value(value);
	g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
	for (char **line = lines; *line; line++)
		g_ptr_array_add(found->names, normal_name(*line));
	for (gsize i = 0; i < json_array_size(value); i++)
		if (json_is_string(json_array_get(value, i)))
			add_requirements(found, json_array_get(value, i));
	const char *group;
	json_t *list;
	json_object_foreach (value, group, list)
		add_requirements(found, list);
}

static void add_path(Requirements *found, json_t *source)
{
	const char *path = json_string_value(json_object_get(source, "path"));
	if (path)
		g_ptr_array_add(found->paths, g_strdup(path));
}

/* Takes a table from names to sources, as uv and Poetry write it. */
static void add_sources(Requirements *found, json_t *table, gboolean names_are_required)
{
	const char *name;
	json_t *source;
	json_object_foreach (table, name, source) {
		if (names_are_required)
			g_ptr_array_add(found->names, normal_name(name));
		add_path(found, source);
		for (gsize i = 0; i < json_array_size(source); i++)
			add_path(found, json_array_get(source, i));
	}
}

static void read_requirements(Requirements *found, json_t *manifest, json_t *setup_cfg)
{
	for (const char *const *key =
		     TIA_STRV("project/dependencies", "project/optional-dependencies",
			      "dependency-groups", "build-system/requires",
			      "tool/uv/dev-dependencies", "tool/pdm/dev-dependencies");
	     *key; key++)
		add_requirements(found, tia_json_at(manifest, *key));
	add_requirements(found, tia_json_at(setup_cfg, "options/install_requires"));
	add_requirements(found, tia_json_at(setup_cfg, "options.extras_require"));
	add_sources(found, tia_json_at(manifest, "tool/uv/sources"), FALSE);
	add_sources(found, tia_json_at(manifest, "tool/poetry/dependencies"), TRUE);
	add_sources(found, tia_json_at(manifest, "tool/poetry/dev-dependencies"), TRUE);
	const char *name;
	json_t *group;
	json_t *groups = tia_json_at(manifest, "tool/poetry/group");
	json_object_foreach (groups, name, group)
		add_sources(found, json_object_get(group, "dependencies"), TRUE);
}

static Requirements requirements_of(const TiaWorkspace *workspace, const TiaPackage *package)
{
	Requirements found = {g_ptr_array_new_with_free_func(g_free),
			      g_ptr_array_new_with_free_func(g_free)};
	read_requirements(&found, package->manifest,
			  tia_tool_settings_file(workspace->settings, package->dir, "setup.cfg"));
	return found;
}

static void requirements_clear(Requirements *requirements)
{
	g_ptr_array_unref(requirements->names);
	g_ptr_array_unref(requirements->paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Requirements, requirements_clear)

/* This may add packages that are no members. */
static void link_by_path(TiaWorkspace *workspace, const TiaTree *tree, TiaPackage *package)
{
	g_auto(Requirements) found = requirements_of(workspace, package);
	for (guint i = 0; i < found.paths->len; i++) {
		g_autofree char *dir = tia_tool_settings_path(package->dir, found.paths->pdata[i]);
		if (dir && tia_tree_has_dir(tree, dir))
			tia_package_add_need(package, package_at(workspace, dir));
	}
}

static void link_by_name(const TiaWorkspace *workspace)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	const GPtrArray *packages = workspace->packages;
	for (guint i = 0; i < packages->len; i++)
		g_ptr_array_add(names, normal_name(((TiaPackage *)packages->pdata[i])->name));
	for (guint i = 0; i < packages->len; i++) {
		g_auto(Requirements) found = requirements_of(workspace, packages->pdata[i]);
		for (guint other = 0; other < packages->len; other++)
			if (*(char *)names->pdata[other] &&
			    g_ptr_array_find_with_equal_func(found.names, names->pdata[other],
							     g_str_equal, NULL))
				tia_package_add_need(packages->pdata[i], packages->pdata[other]);
	}
}

static void add_root(TiaPackage *package, const TiaTree *tree, const char *relative)
{
	g_autofree char *dir = relative ? tia_tool_settings_path(package->dir, relative) : NULL;
	if (dir && (!*dir || tia_tree_has_dir(tree, dir)) &&
	    !g_ptr_array_find_with_equal_func(package->roots, dir, g_str_equal, NULL))
		g_ptr_array_add(package->roots, g_steal_pointer(&dir));
}

/* The package's own directory comes last. */
static void find_roots(TiaPackage *package, const TiaTree *tree)
{
	for (const char *const *key =
		     TIA_STRV("tool/setuptools/package-dir/", "tool/setuptools/packages/find/where",
			      "tool/hatch/build/sources", "tool/maturin/python-source",
			      "tool/pdm/build/package-dir", "tool/uv/build-backend/module-root");
	     *key; key++) {
		g_auto(GStrv) dirs = tia_json_words(tia_json_at(package->manifest, *key));
		for (char **dir = dirs; *dir; dir++)
			add_root(package, tree, *dir);
	}
	g_auto(GStrv) wheel = tia_json_words(
		tia_json_at(package->manifest, "tool/hatch/build/targets/wheel/packages"));
	for (char **path = wheel; *path; path++)
		add_root(package, tree, tia_path_ascend(*path));
	json_t *included = tia_json_at(package->manifest, "tool/poetry/packages");
	for (gsize i = 0; i < json_array_size(included); i++)
		add_root(package, tree,
			 json_string_value(json_object_get(json_array_get(included, i), "from")));
	add_root(package, tree, "src");
	add_root(package, tree, ".");
}

static int compare_packages(gconstpointer a, gconstpointer b)
{
	return strcmp((*(TiaPackage *const *)a)->dir, (*(TiaPackage *const *)b)->dir);
}

TiaWorkspace *tia_workspace_read(TiaSnapshot *snapshot)
{
	TiaWorkspace *workspace = g_new(TiaWorkspace, 1);
	*workspace = (TiaWorkspace){tia_tool_settings_read(snapshot),
				    g_ptr_array_new_with_free_func(package_free),
				    g_hash_table_new(g_str_hash, g_str_equal)};
	find_packages(workspace, snapshot->tree);
	for (guint i = 0; i < workspace->packages->len; i++) {
		link_by_path(workspace, snapshot->tree, workspace->packages->pdata[i]);
		find_roots(workspace->packages->pdata[i], snapshot->tree);
	}
	g_ptr_array_sort(workspace->packages, compare_packages);
	link_by_name(workspace);
	return workspace;
}

void tia_workspace_free(TiaWorkspace *workspace)
{
	g_hash_table_unref(workspace->by_dir);
	g_ptr_array_unref(workspace->packages);
	json_decref(workspace->settings);
	g_free(workspace);
}

TiaPackage *tia_workspace_owner(const TiaWorkspace *workspace, const char *path)
{
	g_autofree char *dir = g_strdup(path);
	TiaPackage *package;
	while (!(package = g_hash_table_lookup(workspace->by_dir, dir)))
		tia_path_ascend(dir);
	return package;
}

void tia_package_add_need(TiaPackage *package, TiaPackage *needed)
{
	if (package != needed && !g_ptr_array_find(package->needs, needed, NULL))
		g_ptr_array_add(package->needs, needed);
}

static void add_closure(GHashTable *closure, const TiaPackage *package)
{
	if (!g_hash_table_add(closure, (gpointer)package))
		return;
	for (guint i = 0; i < package->needs->len; i++)
		add_closure(closure, package->needs->pdata[i]);
}

GHashTable *tia_package_closure(const TiaPackage *package)
{
	GHashTable *closure = g_hash_table_new(NULL, NULL);
	add_closure(closure, package);
	return closure;
}
