#include "static/kinds.h"

#include "base/path.h"
#include "base/strings.h"

#include <string.h>

static gboolean is_named(const char *path, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (g_pattern_match_simple(*patterns, tia_path_name(path)))
			return TRUE;
	return FALSE;
}

gboolean tia_kind_is_code(const char *path)
{
	const char *suffix = strrchr(path, '.');
	return suffix && g_strv_contains(TIA_STRV(".py", ".pyi", ".pyx", ".pxd", ".pxi"), suffix);
}

gboolean tia_kind_is_conftest(const char *path)
{
	return g_str_equal(tia_path_name(path), "conftest.py");
}

gboolean tia_kind_is_build_file(const char *path)
{
	return is_named(path,
			TIA_STRV("pyproject.toml", "setup.py", "setup.cfg", "MANIFEST.in",
				 "tox.ini", "tox.toml", "noxfile.py", "*pytest.ini", "*pytest.toml",
				 ".coveragerc*", ".gittia", ".python-version", "uv.toml", "hatch*",
				 "Pipfile", "environment*.y*ml", "*requirements*.txt",
				 "*requirements*.in", "constraints*.txt", "Makefile",
				 "CMakeLists.txt", "meson.build", "Cargo.toml", "Dockerfile*",
				 "asv.conf.json*", "sitecustomize.py"));
}

gboolean tia_kind_is_lock_file(const char *path)
{
	return is_named(path, TIA_STRV("*.lock", "pylock*.toml", "conda-lock.yml"));
}

gboolean tia_kind_is_ci_file(const char *path)
{
	return tia_path_matches_any(TIA_STRV("/.github/workflows/", "/.github/actions/",
					     "*.gitlab-ci.yml", "/.gitlab/*.yml", "/.gitlab/*.yaml",
					     "/.circleci/", "/.buildkite/", "/.ci/", "/.travis.yml",
					     "/azure-pipelines.yml", "/Jenkinsfile"),
				    path);
}

gboolean tia_kind_is_documentation(const char *path)
{
	if (g_str_has_prefix(path, "docs/") || g_str_has_prefix(path, "doc/"))
		return TRUE;
	g_autofree char *stem = g_strdup(tia_path_name(path));
	if (g_str_has_suffix(stem, ".txt"))
		*strrchr(stem, '.') = '\0';
	return !tia_kind_is_among_tests(path) &&
	       (is_named(path,
			 TIA_STRV("*.md", "*.rst", "*.adoc", "mkdocs.y*ml", ".readthedocs.y*ml")) ||
		g_strv_contains(TIA_STRV("AUTHORS", "CHANGELOG", "CHANGES", "CODEOWNERS",
					 "CONTRIBUTORS", "COPYING", "COPYING.LESSER", "LICENCE",
					 "LICENSE", "LICENSE-APACHE", "LICENSE-MIT", "NOTICE",
					 "README"),
				stem));
}

gboolean tia_kind_is_among_tests(const char *path)
{
	return tia_path_matches_any(TIA_STRV("tests", "test"), path);
}
