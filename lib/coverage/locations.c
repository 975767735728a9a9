#include "coverage/locations.h"

#include "base/path.h"
#include "base/strings.h"
#include "base/time.h"

#include <glob.h>
#include <sys/stat.h>

static const char *const usual_paths[] = {
	".coverage",
	"coverage.xml",
	"coverage.json",
	"coverage.lcov",
	"coverage.info",
	"coverage.out",
	"cover.out",
	"lcov.info",
	"cobertura.xml",
	"clover.xml",
	"jacoco.xml",
	"coverage/lcov.info",
	"coverage/cobertura-coverage.xml",
	"coverage/coverage.xml",
	"coverage/clover.xml",
	"build/logs/clover.xml",
	"build/reports/jacoco/test/jacocoTestReport.xml",
	"target/site/jacoco/jacoco.xml",
	NULL,
};

static void add_matching(GStrvBuilder *found, const char *directory, const char *pattern)
{
	g_autoptr(GString) literal = g_string_new(directory);
	for (const char *const *special = TIA_STRV("\\\\", "\\*", "\\?", "\\["); *special;
	     special++)
		g_string_replace(literal, *special + 1, *special, 0);
	g_autofree char *absolute = g_canonicalize_filename(pattern, literal->str);
	glob_t matches = {0};
	glob(absolute, 0, NULL, &matches);
	for (gsize i = 0; i < matches.gl_pathc; i++)
		if (g_file_test(matches.gl_pathv[i], G_FILE_TEST_IS_REGULAR))
			g_strv_builder_add(found, matches.gl_pathv[i]);
	globfree(&matches);
}

GStrv tia_reports_find(const TiaProject *project)
{
	const TiaRepo *repo = project->repo;
	const char *const *chosen = tia_config_get_all(repo->config, "tia.coverage.report");
	g_autofree char *home = g_build_filename(repo->root, project->directory, NULL);
	g_autoptr(GStrvBuilder) found = g_strv_builder_new();
	for (const char *const *pattern = *chosen ? chosen : usual_paths; *pattern; pattern++) {
		add_matching(found, repo->root, *pattern);
		if (!*chosen && *project->directory)
			add_matching(found, home, *pattern);
	}
	return g_strv_builder_end(found);
}

gboolean tia_reports_is_usual(const char *path)
{
	return g_strv_contains(usual_paths, path);
}

gboolean tia_reports_include(const TiaCoverage *coverage, const char *path)
{
	return tia_reports_is_usual(path) || tia_reports_is_usual(tia_path_name(path)) ||
	       g_ptr_array_find_with_equal_func(coverage->reports, path, g_str_equal, NULL);
}

gint64 tia_reports_time(const char *const *paths)
{
	gint64 newest = 0;
	for (struct stat info; *paths; paths++)
		if (stat(*paths, &info) == 0)
			newest = MAX(newest, tia_micros(info.st_mtim));
	return newest;
}
