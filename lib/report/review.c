#include "report/review.h"

#include "base/error.h"
#include "base/path.h"
#include "coverage/source.h"
#include "coverage/traced.h"

#include <string.h>

#define MAX_TEST_FILES 3
#define UNTESTED_WEIGHT 2

typedef struct {
	TiaProject *project;
	TiaReview *review;
	GTree *votes; /* test file -> double: how likely it is to need an update */
} Reviewer;

static void add_vote(GTree *votes, const char *path, double weight)
{
	double *sum = g_tree_lookup(votes, path);
	if (!sum)
		g_tree_insert(votes, g_strdup(path), sum = g_new0(double, 1));
	*sum += weight;
}

/* Takes the few paths with the most votes out of `votes`. */
static GPtrArray *elect(GTree *votes)
{
	GPtrArray *winners = g_ptr_array_new_with_free_func(g_free);
	while (winners->len < MAX_TEST_FILES && g_tree_nnodes(votes)) {
		GTreeNode *best = g_tree_node_first(votes);
		TIA_EACH_NODE (node, votes)
			if (*(double *)g_tree_node_value(node) > *(double *)g_tree_node_value(best))
				best = node;
		g_ptr_array_add(winners, g_strdup(g_tree_node_key(best)));
		g_tree_remove(votes, g_tree_node_key(best));
	}
	return winners;
}

/* The files of some tests of `path`: one named after it, then those with most of the tests. */
static GPtrArray *main_files(const GPtrArray *tests, const char *path)
{
	g_autoptr(GTree) votes = tia_string_tree_new(g_free);
	for (guint i = 0; i < tests->len; i++) {
		g_autofree char *file = tia_path_of_test(tests->pdata[i]);
		add_vote(votes, file, tia_test_is_named_after(file, path) ? tests->len : 1);
	}
	return elect(votes);
}

static void vote(Reviewer *reviewer, const GPtrArray *tests, const char *path, double weight)
{
	g_autoptr(GPtrArray) files = main_files(tests, path);
	for (guint i = 0; i < files->len; i++)
		if (tia_tree_find(reviewer->review->patch->newer, files->pdata[i]))
			add_vote(reviewer->votes, files->pdata[i], weight / (i + 1));
}

static void add_untested(Reviewer *reviewer, const char *path, guint first, guint last)
{
	TiaFinding finding = {path, first, last,
			      tia_guards_near_line(reviewer->review->guards, path, first)};
	g_array_append_val(reviewer->review->untested, finding);
	vote(reviewer, finding.tests, path, UNTESTED_WEIGHT);
}

static void add_covered(Reviewer *reviewer, const char *path, guint first, guint last,
			const GPtrArray *tests)
{
	for (guint i = 0; i < tests->len; i++) {
		g_autofree char *file = tia_path_of_test(tests->pdata[i]);
		if (g_tree_lookup(reviewer->review->touched, file))
			return;
	}
	if (!tests->len)
		return;
	TiaFinding finding = {path, first, last, main_files(tests, path)};
	g_array_append_val(reviewer->review->untouched, finding);
	vote(reviewer, tests, path, 1);
}

static void review_measured(Reviewer *reviewer, const TiaGate *gate)
{
	TiaGuards *guards = reviewer->review->guards;
	for (guint i = 0; i < gate->uncovered->len; i++) {
		const TiaStretch *stretch = &g_array_index(gate->uncovered, TiaStretch, i);
		add_untested(reviewer, stretch->path, stretch->first, stretch->last);
	}
	for (guint i = 0; i < gate->covered->len; i++) {
		const TiaStretch *stretch = &g_array_index(gate->covered, TiaStretch, i);
		g_autoptr(GPtrArray) seen =
			tia_guards_of_lines(guards, stretch->path, stretch->first, stretch->last);
		g_autoptr(GPtrArray) likely =
			seen->len ? NULL
				  : tia_guards_near_line(guards, stretch->path, stretch->first);
		add_covered(reviewer, stretch->path, stretch->first, stretch->last,
			    likely ? likely : seen);
	}
}

/* The recorded map tells which functions ran. */
static void review_functions(Reviewer *reviewer, const char *path, const TiaOutline *outline,
			     const TiaHunk *hunk)
{
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		guint first = MAX(unit->first_line, hunk->new_first);
		guint last = MIN(unit->last_line, hunk->new_first + MAX(hunk->new_count, 1) - 1);
		if (unit->shape.kind != TIA_UNIT_FUNCTION || first > last)
			continue;
		g_autoptr(GPtrArray) tests =
			tia_guards_of_lines(reviewer->review->guards, path, first, last);
		if (tests->len)
			add_covered(reviewer, path, first, last, tests);
		else
			add_untested(reviewer, path, first, last);
	}
}

static gboolean review_unmeasured(Reviewer *reviewer, const char *path, GError **error)
{
	TiaReview *review = reviewer->review;
	const TiaOutline *outline =
		tia_guards_map(review->guards) ? tia_guards_outline(review->guards, path) : NULL;
	if (!outline) {
		g_ptr_array_add(review->unknown, (char *)path);
		g_autoptr(GPtrArray) tests = tia_guards_near_line(review->guards, path, 1);
		vote(reviewer, tests, path, 1);
		return TRUE;
	}
	g_autoptr(GArray) hunks =
		tia_patch_hunks(reviewer->project->repo, review->patch, path, error);
	for (guint i = 0; hunks && i < hunks->len; i++)
		review_functions(reviewer, path, outline, &g_array_index(hunks, TiaHunk, i));
	return hunks != NULL;
}

static gboolean review_changes(Reviewer *reviewer, GError **error)
{
	const TiaReview *review = reviewer->review;
	if (review->gate)
		review_measured(reviewer, review->gate);
	TIA_EACH_NODE (node, review->patch->edits) {
		const char *path = g_tree_node_key(node);
		const char *blob = g_tree_node_value(node);
		const TiaFileCoverage *file = tia_coverage_find(review->coverage, path);
		if (*blob && tia_source_is_code(path) && !(file && g_str_equal(file->blob, blob)) &&
		    !tia_source_is_for_tests(reviewer->project->repo, path) &&
		    !review_unmeasured(reviewer, path, error))
			return FALSE;
	}
	return TRUE;
}

static gboolean focus(TiaReview *review, const TiaRepo *repo, const char *const *files,
		      GError **error)
{
	TiaPatch *patch = review->patch;
	g_tree_unref(patch->edits);
	patch->edits = tia_string_tree_new(g_free);
	for (; *files; files++) {
		g_autofree char *path = tia_repo_relative(repo, *files);
		const char *blob = path ? g_tree_lookup(review->touched, path) : NULL;
		if (blob)
			g_tree_insert(patch->edits, g_strdup(path), g_strdup(blob));
		else if (path && tia_tree_find(patch->newer, path))
			g_ptr_array_add(review->idle, g_strdup(path));
		else
			return tia_fail(error, "'%s' is not a file of this repository", *files);
	}
	return TRUE;
}

static void choose_tests(TiaPlan *plan, const GPtrArray *ids, const TiaCause *cause)
{
	g_autoptr(GHashTable) fresh = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < ids->len; i++)
		g_hash_table_add(fresh, ids->pdata[i]);
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (g_hash_table_remove(fresh, choice->id) && !choice->cause)
			choice->cause = cause;
	}
	for (guint i = 0; i < ids->len; i++) {
		g_autofree char *file = tia_path_of_test(ids->pdata[i]);
		TiaChoice choice = {.id = tia_causes_keep(plan->causes, ids->pdata[i]),
				    .path = tia_causes_keep(plan->causes, file),
				    .cause = cause};
		if (g_hash_table_contains(fresh, choice.id))
			g_array_append_val(plan->choices, choice);
	}
}

/* With no change to trace, the answer is the tests that use the file. */
static void plan_idle(Reviewer *reviewer, const char *path)
{
	TiaReview *review = reviewer->review;
	TiaPlan *plan = review->plan;
	g_autoptr(GPtrArray) tests = tia_guards_of_file(review->guards, path);
	const char *reason = "tests that were seen to use it";
	const char *basis = tia_guards_map(review->guards) ? "measured" : "line-coverage";
	if (!tests->len && g_str_has_suffix(path, ".py") && tia_guards_graph(review->guards)) {
		g_ptr_array_unref(tests);
		tests = tia_graph_tests_reaching(tia_guards_graph(review->guards), path);
		reason = "test files that import it, however indirectly";
		basis = "inferred";
	}
	if (tests->len)
		choose_tests(plan, tests, tia_cause_new(plan->causes, NULL, path, 0, "%s", reason));
	else
		tia_plan_select_all(plan, tia_cause_new(plan->causes, NULL, path, 0,
							"no test is known to use it"));
	if (tests->len && (g_str_equal(review->basis, "none") || g_str_equal(basis, "inferred")))
		review->basis = basis;
	g_ptr_array_add(plan->caveats,
			g_strdup_printf("%s has not changed, and an edit may reach more tests than "
					"those that use it: ask again after making it",
					path));
	vote(reviewer, tests, path, 1);
}

static const char *basis_of(const TiaSelection *selection)
{
	if (selection->impact)
		return "measured";
	if (selection->inference)
		return "inferred";
	return selection->plan->is_by_lines ? "line-coverage" : "none";
}

static gboolean plan_tests(Reviewer *reviewer, const TiaTopic *topic, GError **error)
{
	TiaReview *review = reviewer->review;
	if (topic->files && !g_tree_nnodes(review->patch->edits)) {
		review->plan = tia_plan_new();
		review->basis = "none";
	} else {
		const TiaQuery query = {.range = topic->range,
					.since = topic->range ? NULL : review->patch->from,
					.inferring = TIA_INFER_FOR_EDITS};
		if (!(review->selection = tia_selection_new(reviewer->project, &query, error)))
			return FALSE;
		review->plan = review->selection->plan;
		review->basis = basis_of(review->selection);
		if (g_tree_nnodes(review->patch->edits) < g_tree_nnodes(reviewer->review->touched))
			g_ptr_array_add(review->plan->caveats,
					g_strdup("other files have changed too, and their tests "
						 "are included"));
	}
	for (guint i = 0; i < reviewer->review->idle->len; i++)
		plan_idle(reviewer, reviewer->review->idle->pdata[i]);
	return TRUE;
}

static void clear_finding(gpointer finding)
{
	g_ptr_array_unref(((TiaFinding *)finding)->tests);
}

static GArray *findings_new(void)
{
	GArray *findings = g_array_new(FALSE, FALSE, sizeof(TiaFinding));
	g_array_set_clear_func(findings, clear_finding);
	return findings;
}

TiaReview *tia_review_begin(TiaProject *project, const TiaTopic *topic, const char *format,
			    GError **error)
{
	g_autoptr(TiaReview) review = g_new0(TiaReview, 1);
	review->untested = findings_new();
	review->untouched = findings_new();
	review->unknown = g_ptr_array_new();
	review->idle = g_ptr_array_new_with_free_func(g_free);
	if (!(review->patch = tia_patch_new(project->repo, topic->range, topic->since, error)))
		return NULL;
	review->touched = g_tree_ref(review->patch->edits);
	if (topic->files && !focus(review, project->repo, topic->files, error))
		return NULL;
	if (!tia_gate_coverage(project, review->patch, topic->reports, format, &review->coverage,
			       error))
		return NULL;
	if (!topic->reports)
		tia_coverage_prefer_traced(project, review->patch, &review->coverage);
	review->guards = tia_guards_new(project, review->patch, review->coverage);
	return g_steal_pointer(&review);
}

static gboolean add_gate(TiaReview *review, TiaProject *project, const char *threshold,
			 GError **error)
{
	review->gate =
		tia_gate_new(project, review->patch, review->coverage, review->guards, error);
	return review->gate &&
	       tia_gate_threshold(project->repo, threshold, &review->gate->threshold, error);
}

TiaReview *tia_review_gate(TiaProject *project, const TiaTopic *topic, const char *format,
			   const char *threshold, GError **error)
{
	g_autoptr(TiaReview) review = tia_review_begin(project, topic, format, error);
	if (review && !review->coverage)
		tia_fail(error,
			 "no coverage report found\n"
			 "hint: name one with --report, or store one with 'git tia coverage add'");
	return review && review->coverage && add_gate(review, project, threshold, error)
		       ? g_steal_pointer(&review)
		       : NULL;
}

TiaReview *tia_review_new(TiaProject *project, const TiaTopic *topic, GError **error)
{
	g_autoptr(TiaReview) review = tia_review_begin(project, topic, NULL, error);
	g_autoptr(GTree) votes = tia_string_tree_new(g_free);
	Reviewer reviewer = {project, review, votes};
	if (!review || (review->coverage && !add_gate(review, project, NULL, error)) ||
	    !plan_tests(&reviewer, topic, error) || !review_changes(&reviewer, error))
		return NULL;
	review->to_update = elect(votes);
	return g_steal_pointer(&review);
}

void tia_review_free(TiaReview *review)
{
	if (review->whole_plan) {
		tia_plan_free(review->plan);
		review->plan = review->whole_plan;
	}
	if (review->selection)
		tia_selection_free(review->selection);
	else
		g_clear_pointer(&review->plan, tia_plan_free);
	g_clear_pointer(&review->to_update, g_ptr_array_unref);
	g_clear_pointer(&review->touched, g_tree_unref);
	g_ptr_array_unref(review->idle);
	g_ptr_array_unref(review->unknown);
	g_array_unref(review->untouched);
	g_array_unref(review->untested);
	g_clear_pointer(&review->gate, tia_gate_free);
	g_clear_pointer(&review->guards, tia_guards_free);
	g_clear_pointer(&review->coverage, tia_coverage_free);
	g_clear_pointer(&review->patch, tia_patch_free);
	g_free(review);
}
