#include "coverage/ingest.h"

#include "base/error.h"
#include "base/strings.h"
#include "coverage/load.h"
#include "coverage/locations.h"
#include "coverage/notes.h"
#include "coverage/source.h"

/* The clock that stamps files lags behind the real one by up to a tick. */
#define FILE_CLOCK_LAG_MICROS 20000

/* A file of code that is edited in `a`, and not in the same way in `b`; or NULL. */
static const char *edited_otherwise(const TiaCoverage *a, const TiaCoverage *b)
{
	TIA_EACH_NODE (node, a->edits) {
		const char *path = g_tree_node_key(node);
		if (g_strcmp0(g_tree_node_value(node), g_tree_lookup(b->edits, path)) != 0 &&
		    (tia_source_is_code(path) || tia_coverage_find(a, path) ||
		     tia_coverage_find(b, path)))
			return path;
	}
	return NULL;
}

static void merge_stored(TiaProject *project, TiaCoverage *coverage)
{
	g_autoptr(TiaCoverage) stored = tia_coverage_of_commit(project, coverage->commit);
	if (!stored)
		return;
	const char *edited = edited_otherwise(stored, coverage);
	if (edited || (edited = edited_otherwise(coverage, stored)))
		tia_notice("replacing the coverage of %.7s, since '%s' %s", coverage->commit,
			   edited,
			   tia_coverage_withholds_content(stored) ? "may have changed"
								  : "has changed");
	else
		tia_coverage_absorb(coverage, stored);
}

TiaCoverage *tia_coverage_ingest(TiaProject *project, const TiaIngest *ingest, GError **error)
{
	TiaRepo *repo = project->repo;
	g_auto(GStrv) found = *ingest->paths ? NULL : tia_reports_find(project);
	if (found && !*found) {
		tia_fail(error,
			 "no coverage report found\n"
			 "hint: name one, or list the paths to look at in tia.coverage.report");
		return NULL;
	}
	g_autofree char *commit =
		tia_repo_commit(repo, ingest->revision ? ingest->revision : "HEAD", error);
	if (!commit)
		return NULL;
	g_autoptr(TiaTree) tree = ingest->revision ? tia_tree_of_commit(repo, commit, error)
						   : tia_tree_of_work_tree(repo, error);
	const char *const *paths = found ? (const char *const *)found : ingest->paths;
	g_autoptr(TiaCoverage) coverage =
		tree ? tia_reports_load(project, paths, ingest->format, commit, tree, error) : NULL;
	if (!coverage)
		return NULL;
	if (!ingest->replaces)
		merge_stored(project, coverage);
	return tia_coverage_store(project, coverage, error) ? g_steal_pointer(&coverage) : NULL;
}

static gboolean add_fresh_reports(TiaProject *project, gint64 started, GError **error)
{
	gboolean is_wanted;
	if (!tia_config_get_bool(project->repo->config, "tia.coverage.autoadd", &is_wanted, error))
		return FALSE;
	if (!is_wanted)
		return TRUE;
	g_auto(GStrv) found = tia_reports_find(project);
	g_autoptr(GPtrArray) fresh = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	for (char **path = found; *path; path++)
		if (tia_reports_time(TIA_STRV(*path)) >= started - FILE_CLOCK_LAG_MICROS)
			g_ptr_array_add(fresh, *path);
	if (!fresh->len)
		return tia_fail(error, "this run wrote no report\nhint: add --cov to tia.command");
	const TiaIngest ingest = {.paths = (const char *const *)fresh->pdata, .replaces = TRUE};
	g_autoptr(TiaCoverage) coverage = tia_coverage_ingest(project, &ingest, error);
	if (!coverage)
		return FALSE;
	g_autofree char *percent = tia_ratio_format(tia_coverage_totals(coverage).lines);
	tia_notice("stored the coverage of %.7s: %s of lines", coverage->commit, percent);
	return TRUE;
}

void tia_coverage_after_full_run(TiaProject *project, gint64 started)
{
	g_autoptr(GError) problem = NULL;
	if (!add_fresh_reports(project, started, &problem))
		tia_notice("no coverage stored: %s", problem->message);
}
