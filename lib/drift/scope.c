#include "drift/scope.h"

#include "base/path.h"
#include "source/modules.h"

static const char *const test_files[] = {"test_*.py", "*_test.py", "tests.py", "conftest.py", NULL};
static const char *const test_directories[] = {"test", "tests", NULL};
/* These are left out only at the top, since further down they may be parts of a package. */
static const char *const top_level_extras[] = {"benchmarks", "doc",	   "docs",     "examples",
					       "testing",    "noxfile.py", "setup.py", NULL};

static gboolean is_test_code(const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	for (char **name = names; name[1]; name++)
		if (g_strv_contains(test_directories, *name))
			return TRUE;
	return g_strv_contains(top_level_extras, *names);
}

gboolean tia_drift_scope_holds(const TiaDriftScope *scope, const char *path)
{
	const char *below = tia_path_below(scope->subdir, path);
	if (!below || !g_str_has_suffix(below, ".py") ||
	    tia_path_matches_any(test_files, tia_path_name(path)))
		return FALSE;
	for (const char *const *package = scope->packages; *package; package++)
		if (tia_module_may_hold(*package, path))
			return TRUE;
	return !*scope->packages && !is_test_code(below);
}
