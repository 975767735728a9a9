#include "report/hotspots.h"

#include "base/error.h"
#include "base/strings.h"
#include "coverage/source.h"
#include "git/git.h"

#include <math.h>
#include <string.h>

#define SECONDS_PER_DAY ((gint64)24 * 60 * 60)
#define DEFAULT_DAYS "90"
#define MAX_DAYS 36500
#define MIN_COMMITS 3
#define MIN_DEPENDENTS 4
#define MANY_DEPENDENTS 10
#define UNTESTED_PERCENT 40
#define BARE_PERCENT 15
#define GAP_PERCENT 60
#define GAP_LINES 25

const char *tia_risk_name(TiaRisk risk)
{
	static const char *const names[] = {"none", "medium", "high", "critical"};
	return names[risk];
}

/* The days count back from the last commit, so that a project at rest keeps its hotspots. */
static GString *read_history(const TiaRepo *repo, const char *commit, guint days, GError **error)
{
	g_autofree char *time = tia_git_text(
		repo->root, TIA_STRV("rev-list", "--timestamp", "-1", commit, "--"), error);
	if (!time)
		return NULL;
	g_autofree char *since =
		g_strdup_printf("--max-age=%" G_GINT64_FORMAT,
				MAX(g_ascii_strtoll(time, NULL, 10) - days * SECONDS_PER_DAY, 0));
	g_autoptr(GString) commits =
		tia_git(repo->root,
			TIA_STRV("rev-list", "--no-merges", "--date-order", since, commit, "--"),
			NULL, error);
	return commits ? tia_git(repo->root,
				 TIA_STRV("diff-tree", "--stdin", "-r", "-z", "-M", "--root",
					  "--no-commit-id", "--name-status"),
				 commits, error)
		       : NULL;
}

/*
 * `spots` maps paths to TiaSpot. History comes newest first, so a rename hands on to the old name.
 */
static void count_commits(const GString *history, GHashTable *spots)
{
	gsize offset = 0;
	for (char *status; (status = tia_next_record(history, &offset));) {
		char *old_path = *status == 'R' ? tia_next_record(history, &offset) : NULL;
		char *path = tia_next_record(history, &offset);
		TiaSpot *spot = path ? g_hash_table_lookup(spots, path) : NULL;
		if (spot)
			spot->commits++;
		if (spot && old_path)
			g_hash_table_insert(spots, old_path, spot);
	}
}

static int compare_commits(gconstpointer a, gconstpointer b)
{
	return (int)((const TiaSpot *)b)->commits - (int)((const TiaSpot *)a)->commits;
}

/* The fewest commits that put a file in the top quarter of those that have changed at all. */
static guint busy_commits(TiaHotspots *hotspots)
{
	g_array_sort(hotspots->spots, compare_commits);
	guint changed = 0;
	while (changed < hotspots->spots->len && tia_hotspots_at(hotspots, changed)->commits)
		changed++;
	guint quartile = changed ? tia_hotspots_at(hotspots, (changed - 1) / 4)->commits : 0;
	return MAX(quartile, MIN_COMMITS);
}

static gboolean has_function(const TiaGraph *graph, const char *path)
{
	const TiaOutline *outline =
		g_str_has_suffix(path, ".py") ? tia_snapshot_outline(graph->snapshot, path) : NULL;
	for (guint i = 0; outline && i < outline->n_units; i++)
		if (outline->units[i].shape.kind == TIA_UNIT_FUNCTION)
			return TRUE;
	return FALSE;
}

static gboolean is_unreached(TiaGuards *guards, const TiaGraph *graph, const char *path)
{
	g_autoptr(GPtrArray) importing = tia_graph_tests_reaching(graph, path);
	g_autoptr(GPtrArray) running = importing->len ? NULL : tia_guards_of_file(guards, path);
	return running && !running->len;
}

static void judge(TiaSpot *spot, guint busy, TiaGuards *guards, const TiaGraph *graph)
{
	g_autoptr(GPtrArray) dependents = tia_graph_direct_dependents(graph, spot->path);
	spot->dependents = dependents->len;
	gboolean matters = spot->commits >= busy && spot->dependents >= MIN_DEPENDENTS &&
			   has_function(graph, spot->path);
	spot->is_unreached =
		matters && !spot->lines.total && is_unreached(guards, graph, spot->path);
	if (!spot->lines.total && !spot->is_unreached)
		return;

	double percent = spot->is_unreached ? 0 : tia_ratio_percent(spot->lines);
	if (matters && percent < UNTESTED_PERCENT)
		spot->risk = TIA_RISK_MEDIUM + (percent <= BARE_PERCENT) +
			     (spot->dependents >= MANY_DEPENDENTS);
	spot->is_gap =
		percent < GAP_PERCENT && spot->lines.total - spot->lines.covered >= GAP_LINES;
	spot->score = (1 - percent / 100) * (1 + spot->commits) * log2(2 + spot->dependents);
}

static int compare_scores(gconstpointer first, gconstpointer second)
{
	const TiaSpot *a = first;
	const TiaSpot *b = second;
	int order = (a->score < b->score) - (a->score > b->score);
	return order ? order : strcmp(a->path, b->path);
}

/* 0 for a bad value. */
static guint count_days(const TiaRepo *repo, const char *given, GError **error)
{
	const char *text =
		given ? given
		      : tia_config_get(repo->config, "tia.coverage.churndays", DEFAULT_DAYS);
	guint64 days = 0;
	if (!g_ascii_string_to_unsigned(text, 10, 1, MAX_DAYS, &days, NULL))
		g_set_error(error, TIA_ERROR, given ? TIA_ERROR_USAGE : TIA_ERROR_FAILED,
			    "bad value '%s' for %s\nhint: give a number of days from 1 to %d", text,
			    given ? "--days" : "tia.coverage.churnDays", MAX_DAYS);
	return days;
}

static GArray *list_spots(const TiaRepo *repo, const TiaTree *tree, const TiaCoverage *coverage)
{
	GArray *spots = g_array_new(FALSE, FALSE, sizeof(TiaSpot));
	for (guint i = 0; i < tree->entries->len; i++) {
		TiaSpot spot = {.path = tia_tree_at(tree, i)->path};
		const TiaFileCoverage *file = tia_coverage_find(coverage, spot.path);
		if (file)
			spot.lines = tia_file_totals(file).lines;
		if ((file || tia_source_is_code(spot.path)) &&
		    !tia_source_is_for_tests(repo, spot.path))
			g_array_append_val(spots, spot);
	}
	return spots;
}

TiaHotspots *tia_hotspots_new(TiaProject *project, const TiaReview *review, const char *days_text,
			      GError **error)
{
	const TiaPatch *patch = review->patch;
	const TiaCoverage *coverage = review->coverage;
	TiaGuards *guards = review->guards;
	guint days = count_days(project->repo, days_text, error);
	g_autoptr(GString) history =
		days ? read_history(project->repo, patch->to, days, error) : NULL;
	if (!history)
		return NULL;
	const TiaGraph *graph = tia_guards_graph(guards);
	if (!graph) {
		tia_fail(error, "cannot list the files of the repository");
		return NULL;
	}

	TiaHotspots *hotspots = g_new(TiaHotspots, 1);
	*hotspots = (TiaHotspots){.spots = list_spots(project->repo, patch->newer, coverage),
				  .days = days,
				  .source = coverage ? tia_coverage_label(coverage) : NULL};
	g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < hotspots->spots->len; i++)
		g_hash_table_insert(by_path, (char *)tia_hotspots_at(hotspots, i)->path,
				    tia_hotspots_at(hotspots, i));
	count_commits(history, by_path);
	hotspots->busy = busy_commits(hotspots);
	for (guint i = 0; i < hotspots->spots->len; i++)
		judge(tia_hotspots_at(hotspots, i), hotspots->busy, guards, graph);
	g_array_sort(hotspots->spots, compare_scores);
	return hotspots;
}

void tia_hotspots_free(TiaHotspots *hotspots)
{
	g_array_unref(hotspots->spots);
	g_free(hotspots->source);
	g_free(hotspots);
}
