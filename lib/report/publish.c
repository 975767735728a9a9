#include "report/publish.h"

#include "coverage/locations.h"
#include "coverage/shown.h"
#include "coverage/source.h"
#include "store/publish.h"

#define UNTRACKED "(an untracked file)"
#define UNNAMED_TEST "(a test that the commit does not name)"
#define UNNAMED_REPORT "a report"

typedef struct {
	const TiaTree *commit;
	TiaShown *shown;
	TiaPublisher *publisher;
} Editor;

static const char *public_path(const Editor *editor, const char *path)
{
	return tia_publisher_shows(editor->publisher, path) ? path : UNTRACKED;
}

/* The ids of reports carry no flag, and need not start with a path, unlike those of a map. */
static char *public_id(const Editor *editor, const char *id)
{
	int length = (int)tia_shown_length(editor->shown, id);
	if (!length)
		return g_strdup(tia_source_is_code(id) ? UNTRACKED : UNNAMED_TEST);
	return g_strdup_printf("%.*s%s", length, id,
			       id[length] == '[' ? "[...]"
			       : id[length]	 ? "::..."
						 : "");
}

static void publish_ids(const Editor *editor, GPtrArray *ids)
{
	for (guint i = 0; ids && i < ids->len;) {
		g_autofree char *id = ids->pdata[i];
		guint first = i;
		ids->pdata[i] = public_id(editor, id);
		g_ptr_array_find_with_equal_func(ids, ids->pdata[i], g_str_equal, &first);
		if (first < i)
			g_ptr_array_remove_index(ids, i);
		else
			i++;
	}
}

static void publish_paths(const Editor *editor, GPtrArray *paths)
{
	for (guint i = 0; i < paths->len; i++)
		paths->pdata[i] = (char *)public_path(editor, paths->pdata[i]);
}

static void publish_findings(const Editor *editor, GArray *findings)
{
	for (guint i = 0; i < findings->len; i++) {
		TiaFinding *finding = &g_array_index(findings, TiaFinding, i);
		finding->path = public_path(editor, finding->path);
		publish_ids(editor, finding->tests);
	}
}

static void publish_stretches(const Editor *editor, GArray *stretches)
{
	for (guint i = 0; i < stretches->len; i++) {
		TiaStretch *stretch = &g_array_index(stretches, TiaStretch, i);
		stretch->path = public_path(editor, stretch->path);
		publish_ids(editor, stretch->tests);
	}
}

static void publish_source(const Editor *editor, const TiaCoverage *coverage, char **source)
{
	if (!coverage || coverage->is_stored)
		return;
	GString *names = g_string_new(NULL);
	for (guint i = 0; i < coverage->reports->len; i++) {
		const char *path = coverage->reports->pdata[i];
		gboolean is_shown =
			tia_reports_is_usual(path) || tia_tree_find(editor->commit, path);
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       is_shown ? path : UNNAMED_REPORT);
	}
	g_free(*source);
	*source = g_string_free(names, FALSE);
}

static void publish_gate(const Editor *editor, TiaGate *gate, const TiaCoverage *coverage)
{
	for (guint i = 0; i < gate->files->len; i++) {
		TiaFileShare *share = &g_array_index(gate->files, TiaFileShare, i);
		share->path = public_path(editor, share->path);
	}
	publish_stretches(editor, gate->covered);
	publish_stretches(editor, gate->uncovered);
	publish_paths(editor, gate->absent);
	publish_paths(editor, gate->outdated);
	publish_source(editor, coverage, &gate->source);
}

static gboolean is_edited(const Editor *editor, const TiaTree *newer, const char *path)
{
	const TiaTreeEntry *committed = tia_tree_find(editor->commit, path);
	const TiaTreeEntry *now = tia_tree_find(newer, path);
	return committed && now && !g_str_equal(committed->blob, now->blob);
}

static TiaPlan *publish_plan(const Editor *editor, const TiaPlan *whole, const TiaTree *newer)
{
	TiaPlan *plan = tia_publish_plan(editor->publisher, whole);
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(whole, i);
		g_autofree char *id = tia_choice_runs(choice) && !whole->run_all
					      ? public_id(editor, choice->id)
					      : NULL;
		tia_plan_choice(plan, i)->id =
			tia_causes_keep(plan->causes, id ? id : UNNAMED_TEST);
	}
	/* What follows the path in a reason may quote an edit that is not committed. */
	for (guint i = 0; i < plan->causes->all->len; i++) {
		TiaCause *cause = plan->causes->all->pdata[i];
		if (cause->path && is_edited(editor, newer, cause->path))
			cause->text = "has uncommitted changes";
	}
	return plan;
}

void tia_review_publish(TiaReview *review, TiaHotspots *hotspots, TiaProject *project)
{
	const TiaPatch *patch = review->patch;
	g_autoptr(TiaTree) commit = tia_tree_of_commit(project->repo, patch->to, NULL);
	if (!commit)
		commit = tia_tree_of_commit(project->repo, NULL, NULL);
	g_autoptr(TiaShown) shown =
		tia_shown_new(project->repo, commit, tia_guards_map(review->guards));
	/* A file that is gone may be known only here, unless the change has removed it. */
	g_autoptr(TiaPublisher) publisher =
		tia_publisher_new(project, patch->to, patch->from ? patch->from : patch->to);
	const Editor editor = {commit, shown, publisher};
	if (review->gate)
		publish_gate(&editor, review->gate, review->coverage);
	if (review->plan) {
		review->whole_plan = review->plan;
		review->plan = publish_plan(&editor, review->whole_plan, patch->newer);
	}
	publish_findings(&editor, review->untested);
	publish_findings(&editor, review->untouched);
	publish_paths(&editor, review->unknown);
	publish_ids(&editor, review->to_update);
	for (guint i = 0; hotspots && i < hotspots->spots->len; i++) {
		TiaSpot *spot = tia_hotspots_at(hotspots, i);
		spot->path = public_path(&editor, spot->path);
	}
	if (hotspots)
		publish_source(&editor, review->coverage, &hotspots->source);
}

gboolean tia_review_is_in_ci(void)
{
	const char *value = g_getenv("CI");
	return value && !g_strv_contains((const char *const[]){"", "0", "false", NULL}, value);
}
