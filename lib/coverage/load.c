#include "coverage/load.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "coverage/locations.h"
#include "coverage/logical-lines.h"
#include "coverage/match.h"
#include "coverage/reader.h"
#include "coverage/source.h"
#include "coverage/statements.h"

#define MAX_PATHS_NAMED 5
#define STRIP_HINT "hint: set tia.coverage.stripPrefix to what stands for the top of the repository"

typedef struct {
	TiaProject *project;
	const char *commit;
	const TiaTree *tree;
	TiaMatcher *matcher;
} Loader;

/* A file of a report, and the file of the tree that it may be. */
typedef struct {
	TiaFileCoverage *file;
	TiaMatch match;
	const char *namesake; /* another path in the report that has as good a claim, or NULL */
} Claim;

static void notice_paths(const TiaReport *report, const char *what, const GPtrArray *paths)
{
	if (!paths->len)
		return;
	g_autoptr(GString) text = g_string_new(NULL);
	for (guint i = 0; i < MIN(paths->len, MAX_PATHS_NAMED); i++)
		g_string_append_printf(text, "\n  %s", (char *)paths->pdata[i]);
	if (paths->len > MAX_PATHS_NAMED)
		g_string_append_printf(text, "\n  and %u more", paths->len - MAX_PATHS_NAMED);
	tia_notice("%s: %u %s:%s", report->name, paths->len, what, text->str);
}

/* Of several paths that lead to one file, only those that fit it best are taken for it. */
static GArray *weigh_claims(const Loader *loader, const TiaReport *report)
{
	guint count = g_tree_nnodes(report->coverage->files);
	GArray *claims = g_array_sized_new(FALSE, TRUE, sizeof(Claim), count);
	Claim *claim = (Claim *)g_array_set_size(claims, count)->data;
	g_autoptr(GHashTable) best = g_hash_table_new(NULL, NULL);
	TIA_EACH_NODE (node, report->coverage->files) {
		claim->file = g_tree_node_value(node);
		claim->match =
			tia_matcher_find(loader->matcher, claim->file->path, report->sources);
		Claim *other = g_hash_table_lookup(best, claim->match.entry);
		if (!claim->match.rival &&
		    (!other || claim->match.strength > other->match.strength))
			g_hash_table_insert(best, (gpointer)claim->match.entry, claim);
		claim++;
	}
	for (guint i = 0; i < count; i++) {
		claim = &g_array_index(claims, Claim, i);
		Claim *winner = g_hash_table_lookup(best, claim->match.entry);
		if (!claim->match.entry || claim->match.rival || winner == claim)
			continue;
		if (winner->match.strength > claim->match.strength) {
			claim->match.entry = NULL;
		} else if (claim->match.strength <= TIA_MATCH_BY_NAME) {
			claim->namesake = winner->file->path;
			winner->namesake = claim->file->path;
		}
	}
	return claims;
}

static TiaCoverage *match_files(const Loader *loader, const TiaReport *report, GError **error)
{
	g_autoptr(TiaCoverage) coverage = tia_coverage_new();
	const GPtrArray *names = report->coverage->tests;
	g_autofree guint *tests = g_new0(guint, names->len);
	for (guint i = 1; i < names->len; i++) {
		g_autofree char *id = tia_matcher_name_test(loader->matcher, names->pdata[i]);
		tests[i] = tia_coverage_add_test(coverage, id);
	}

	g_autoptr(GPtrArray) unmatched = g_ptr_array_new();
	g_autoptr(GPtrArray) ambiguous = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) claims = weigh_claims(loader, report);
	for (guint i = 0; i < claims->len; i++) {
		const Claim *claim = &g_array_index(claims, Claim, i);
		const TiaTreeEntry *entry = claim->match.entry;
		if (!entry) {
			if (claim->file->lines->len)
				g_ptr_array_add(unmatched, claim->file->path);
		} else if (claim->match.rival) {
			g_ptr_array_add(ambiguous,
					g_strdup_printf("%s could be %s or %s", claim->file->path,
							entry->path, claim->match.rival->path));
		} else if (claim->namesake) {
			g_ptr_array_add(ambiguous,
					g_strdup_printf("%s could be %s, but so could %s",
							claim->file->path, entry->path,
							claim->namesake));
		} else {
			TiaFileCoverage *file = tia_coverage_add_file(coverage, entry->path);
			if (!file->blob)
				file->blob = g_strdup(entry->blob);
			if (!tia_coverage_count_tests(coverage))
				tia_file_forget_visits(claim->file);
			tia_file_absorb(file, claim->file, tests);
		}
	}
	notice_paths(report, "left out as ambiguous", ambiguous);
	notice_paths(report, "left out as not in this repository", unmatched);
	if (g_tree_nnodes(coverage->files))
		return g_steal_pointer(&coverage);
	tia_report_fail(report, error,
			"none of its paths matches a file of this repository\n" STRIP_HINT);
	return NULL;
}

static gboolean list_statements(const Loader *loader, const TiaReport *report,
				TiaCoverage *coverage, GError **error)
{
	TiaRepo *repo = loader->project->repo;
	const char *home = loader->project->directory;
	g_autoptr(TiaSnapshot) snapshot =
		tia_source_snapshot(loader->project, loader->commit, loader->tree, error);
	g_autoptr(TiaExclusions) exclusions =
		snapshot ? tia_exclusions_load(snapshot, report->coverage_py_version, error) : NULL;
	if (!exclusions)
		return FALSE;
	g_autoptr(GPtrArray) unparsed = g_ptr_array_new();
	g_autoptr(GPtrArray) dropped = g_ptr_array_new();
	TIA_EACH_NODE (node, coverage->files) {
		TiaFileCoverage *file = g_tree_node_value(node);
		const char *below = tia_path_below(home, file->path);
		if (tia_exclusions_omit(exclusions, below ? below : file->path)) {
			g_ptr_array_add(dropped, file->path);
			continue;
		}
		g_autoptr(GString) source = tia_source_read(
			repo, loader->tree, tia_tree_find(loader->tree, file->path), error);
		if (!source)
			return FALSE;
		/* Python runs a template under the name of its source. */
		if (!tia_source_is_code(file->path) && !tia_is_python(file->path, source))
			g_ptr_array_add(dropped, file->path);
		else if (!tia_file_list_statements(file, source, exclusions))
			g_ptr_array_add(unparsed, file->path);
	}
	notice_paths(report, "not readable as Python, and so not covered", unparsed);
	for (guint i = 0; i < dropped->len; i++)
		g_tree_remove(coverage->files, dropped->pdata[i]);
	return g_tree_nnodes(coverage->files) ||
	       tia_report_fail(report, error, "all of its files are left out");
}

static gboolean has_shared_line(const TiaFileCoverage *file)
{
	g_autofree guint *visitors = g_new0(guint, file->lines->len + 1);
	for (TiaVisit visit = {0}; tia_visits_next(file, &visit);) {
		guint *visitor = &visitors[tia_file_seek(file, visit.line)];
		if (visit.test == TIA_NO_TEST)
			continue;
		if (*visitor && *visitor != visit.test)
			return TRUE;
		*visitor = visit.test;
	}
	return FALSE;
}

static void check_contexts(const TiaReport *report, TiaCoverage *coverage)
{
	guint count = tia_coverage_count_tests(coverage);
	coverage->is_truncated = report->is_coverage_py && count > 1;
	TIA_EACH_NODE (node, coverage->files)
		if (coverage->is_truncated && has_shared_line(g_tree_node_value(node)))
			coverage->is_truncated = FALSE;
	if (coverage->is_truncated)
		tia_notice("%s: the contexts look truncated: no two of its %u tests share a line\n"
			   "hint: the sysmon core of coverage.py credits a line to its first test "
			   "only;\n"
			   "hint: if it is in use, measure again with COVERAGE_CORE=ctrace",
			   report->name, count);
}

static void check_age(const Loader *loader, const TiaReport *report, const TiaCoverage *coverage)
{
	g_autoptr(GPtrArray) newer = g_ptr_array_new();
	TIA_EACH_NODE (node, coverage->files) {
		char *path = g_tree_node_key(node);
		g_autofree char *absolute =
			g_build_filename(loader->project->repo->root, path, NULL);
		if (tia_reports_time(TIA_STRV(absolute)) > report->time)
			g_ptr_array_add(newer, path);
	}
	notice_paths(report, "modified after the report was written, so lines may have moved",
		     newer);
}

static gboolean load_report(const Loader *loader, const char *path, const char *format,
			    TiaCoverage *merged, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	const char *inside = tia_path_below(loader->project->repo->root, absolute);
	const char *name = inside && *inside ? inside : path;
	g_autoptr(TiaReport) report = tia_report_read(absolute, name, format, error);
	g_autoptr(TiaCoverage) coverage = report ? match_files(loader, report, error) : NULL;
	if (!coverage ||
	    (report->lists_run_only && !list_statements(loader, report, coverage, error)))
		return FALSE;
	check_contexts(report, coverage);
	if (loader->tree->is_work_tree)
		check_age(loader, report, coverage);
	g_ptr_array_add(coverage->reports, g_strdup(inside ? inside : tia_path_name(path)));
	tia_coverage_absorb(merged, coverage);
	merged->time = MAX(merged->time, report->time);
	return TRUE;
}

TiaCoverage *tia_reports_load(TiaProject *project, const char *const *paths, const char *format,
			      const char *commit, const TiaTree *tree, GError **error)
{
	g_autoptr(TiaMatcher) matcher = tia_matcher_new(project->repo, tree);
	const Loader loader = {project, commit, tree, matcher};
	g_autoptr(TiaCoverage) coverage = tia_coverage_new();
	coverage->commit = g_strdup(commit);
	for (; *paths; paths++)
		if (!load_report(&loader, *paths, format, coverage, error))
			return NULL;
	if (!tree->is_work_tree)
		return g_steal_pointer(&coverage);
	g_autoptr(TiaTree) committed = tia_tree_of_commit(project->repo, commit, error);
	if (!committed)
		return NULL;
	g_tree_unref(coverage->edits);
	coverage->edits = tia_source_edits(committed, tree);
	return g_steal_pointer(&coverage);
}
