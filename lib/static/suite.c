#include "static/suite.h"

#include "base/path.h"
#include "base/strings.h"
#include "inputs/pytest.h"
#include "static/kinds.h"
#include "static/tool-settings.h"

#include <fnmatch.h>
#include <string.h>

struct TiaSuites {
	const TiaSnapshot *snapshot;
	json_t *settings;
	GPtrArray *all;	    /* TiaSuite */
	GHashTable *by_dir; /* any directory -> its TiaSuite */
};

static gboolean find_section(json_t *settings, const char *dir, json_t **section)
{
	for (const TiaPytestPlace *place = tia_pytest_places; place->file; place++) {
		json_t *file = tia_tool_settings_file(settings, dir, place->file);
		*section = tia_json_at(file, place->section);
		if (*section || (file && place->counts_when_empty))
			return TRUE;
	}
	return FALSE;
}

static GStrv words_or(json_t *value, const char *fallback)
{
	return value ? tia_json_words(value) : g_strsplit(fallback, " ", -1);
}

static GPtrArray *paths_of(json_t *value, const char *dir)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) words = tia_json_words(value);
	for (char **word = words; *word; word++) {
		char *path = tia_tool_settings_path(dir, *word);
		if (path)
			g_ptr_array_add(paths, path);
	}
	return paths;
}

static GStrv options_of(const TiaSnapshot *snapshot, json_t *section)
{
	g_autoptr(GStrvBuilder) options = g_strv_builder_new();
	json_auto_t *variable = json_string(g_getenv("PYTEST_ADDOPTS"));
	g_auto(GStrv) configured = tia_json_words(json_object_get(section, "addopts"));
	g_auto(GStrv) inherited = tia_json_words(variable);
	g_strv_builder_addv(options, (const char **)configured);
	g_strv_builder_addv(options, (const char **)inherited);
	g_strv_builder_addv(options, (const char **)snapshot->project->command);
	if (snapshot->pytest_arguments)
		g_strv_builder_addv(options, (const char **)snapshot->pytest_arguments);
	return g_strv_builder_end(options);
}

static TiaSuite *suite_new(const TiaSnapshot *snapshot, const char *dir, json_t *section)
{
	TiaSuite *suite = g_new(TiaSuite, 1);
	*suite = (TiaSuite){
		.dir = g_strdup(dir),
		.python_files =
			words_or(json_object_get(section, "python_files"), TIA_PYTEST_PYTHON_FILES),
		.skipped_dirs = words_or(json_object_get(section, "norecursedirs"),
					 TIA_PYTEST_NORECURSEDIRS),
		.addopts = tia_json_words(json_object_get(section, "addopts")),
		.options = options_of(snapshot, section),
		.test_paths = paths_of(json_object_get(section, "testpaths"), dir),
		.import_roots = paths_of(json_object_get(section, "pythonpath"), dir),
	};
	suite->doctest_modules = tia_pytest_has_doctest_modules(suite->options);
	suite->doctest_globs = tia_pytest_doctest_globs(suite->options);
	return suite;
}

static void suite_free(gpointer data)
{
	TiaSuite *suite = data;
	g_free(suite->dir);
	g_strfreev(suite->python_files);
	g_strfreev(suite->skipped_dirs);
	g_strfreev(suite->addopts);
	g_strfreev(suite->options);
	g_strfreev(suite->doctest_globs);
	g_ptr_array_unref(suite->test_paths);
	g_ptr_array_unref(suite->import_roots);
	g_free(suite);
}

TiaSuites *tia_suites_new(const TiaSnapshot *snapshot, json_t *settings)
{
	TiaSuites *suites = g_new(TiaSuites, 1);
	*suites = (TiaSuites){snapshot, settings, g_ptr_array_new_with_free_func(suite_free),
			      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	return suites;
}

void tia_suites_free(TiaSuites *suites)
{
	g_hash_table_unref(suites->by_dir);
	g_ptr_array_unref(suites->all);
	g_free(suites);
}

const TiaSuite *tia_suites_at(TiaSuites *suites, const char *dir)
{
	const TiaSuite *suite = g_hash_table_lookup(suites->by_dir, dir);
	if (suite)
		return suite;
	json_t *section;
	gboolean is_configured = find_section(suites->settings, dir, &section);
	if (is_configured || !*dir) {
		TiaSuite *own = suite_new(suites->snapshot, dir, section);
		own->is_configured = is_configured;
		g_ptr_array_add(suites->all, own);
		suite = own;
	} else {
		g_autofree char *parent = tia_path_dir(dir);
		suite = tia_suites_at(suites, parent);
	}
	g_hash_table_insert(suites->by_dir, g_strdup(dir), (gpointer)suite);
	return suite;
}

/* As pytest matches: the name, or for a pattern with a "/" the end of the path. */
static gboolean matches(char **patterns, const char *path)
{
	for (; *patterns; patterns++) {
		g_autofree char *deeper =
			strchr(*patterns, '/') ? g_strconcat("*/", *patterns, NULL) : NULL;
		if (fnmatch(*patterns, deeper ? path : tia_path_name(path), 0) == 0 ||
		    (deeper && fnmatch(deeper, path, 0) == 0))
			return TRUE;
	}
	return FALSE;
}

gboolean tia_suite_takes_as_module(const TiaSuite *suite, const char *path)
{
	return g_str_has_suffix(path, ".py") && !tia_kind_is_conftest(path) &&
	       matches(suite->python_files, path);
}

gboolean tia_suite_takes(const TiaSuite *suite, const char *path)
{
	if (!g_str_has_suffix(path, ".py"))
		return matches(suite->doctest_globs, path);
	return tia_suite_takes_as_module(suite, path) ||
	       (suite->doctest_modules &&
		!g_strv_contains(TIA_STRV("setup.py", "__main__.py", "conftest.py"),
				 tia_path_name(path)));
}

/* Whether the search from a start that matches `pattern` gets to `path`. */
static gboolean is_found_from(const TiaSuite *suite, const char *pattern, const char *path)
{
	g_autofree char *flat = g_strdup(pattern);
	char *any_depth = strstr(flat, "**/");
	if (any_depth)
		memmove(any_depth + 1, any_depth + 3, strlen(any_depth + 3) + 1);
	for (g_autofree char *at = g_strdup(path);; tia_path_ascend(at)) {
		if (g_str_equal(pattern, at) ||
		    fnmatch(flat, at, any_depth ? 0 : FNM_PATHNAME) == 0)
			return TRUE;
		if (!*at || (!g_str_equal(at, path) && matches(suite->skipped_dirs, at)))
			return FALSE;
	}
}

gboolean tia_suite_visits(const TiaSuite *suite, const char *dir, const char *path)
{
	if (!suite->test_paths->len || !g_str_equal(dir, suite->dir))
		return is_found_from(suite, dir, path);
	for (guint i = 0; i < suite->test_paths->len; i++)
		if (is_found_from(suite, suite->test_paths->pdata[i], path))
			return TRUE;
	return FALSE;
}
