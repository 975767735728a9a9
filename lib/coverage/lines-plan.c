#include "coverage/lines-plan.h"

#include "base/path.h"
#include "coverage/locations.h"
#include "coverage/notes.h"
#include "coverage/source.h"
#include "git/key.h"

#include <string.h>

/* A few tests may well share no line. That this many do not is no accident. */
#define MIN_TESTS_TO_DISTRUST 10

typedef struct {
	TiaProject *project;
	const TiaCoverage *coverage;
	TiaPlan *plan;		/* its choices are the tests of the coverage, less TIA_NO_TEST */
	gboolean has_homeless;	/* the file of some test is not known */
	GHashTable *test_files; /* paths of the known tests */
	GHashTable *seen;	/* paths that are among the plan's changes */
} Planner;

/* One measured file that has changed. */
typedef struct {
	const TiaFileCoverage *file;
	GStrv old_lines;
	GStrv new_lines;
	TiaOutline *outline;	 /* of the old text; NULL unless it is Python */
	const TiaCause **causes; /* by index of an executable line: why its tests run, or NULL */
} Edit;

static void give_up(Planner *planner, const char *path, guint line, const char *why)
{
	tia_plan_select_all(planner->plan, tia_cause_new(planner->plan->causes, NULL, path, line,
							 "unknown: %s", why));
}

static void choose(Planner *planner, guint test, const TiaCause *cause)
{
	TiaChoice *choice = tia_plan_choice(planner->plan, test - 1);
	if (!choice->cause)
		choice->cause = cause;
}

/* Whether a pattern could match what a token in the id stands for. */
static gboolean may_match_withheld(const char *const *patterns, const char *id)
{
	g_autofree char *path = tia_path_of_test(id);
	const char *names = id + strlen(path);
	const char *token = tia_token_find(names);
	if (tia_token_find(path))
		return *patterns != NULL;
	for (; token && *patterns; patterns++) {
		g_autofree char *wanted_path = tia_path_of_test(*patterns);
		const char *wanted = *patterns + strlen(wanted_path);
		if (tia_path_matches(wanted_path, path) &&
		    strncmp(wanted, names, MIN(strcspn(wanted, "*?"), (gsize)(token - names))) == 0)
			return TRUE;
	}
	return FALSE;
}

static void choose_matching(Planner *planner, const char *const *patterns, const TiaCause *cause)
{
	for (guint test = 1; *patterns && test < planner->coverage->tests->len; test++) {
		const char *id = planner->coverage->tests->pdata[test];
		if (tia_settings_match_test(patterns, id) || may_match_withheld(patterns, id))
			choose(planner, test, cause);
	}
}

/* The least indentation among lines that are not blank; G_MAXUINT if all are. */
static guint indentation(GStrv lines, guint first, guint count)
{
	guint least = G_MAXUINT;
	for (guint i = 0; i < count; i++) {
		const char *line = lines[first - 1 + i];
		guint width = strspn(line, " \t");
		least = line[width] ? MIN(least, width) : least;
	}
	return least;
}

static gboolean are_listed(const TiaFileCoverage *file, guint first, guint last)
{
	return first &&
	       tia_file_seek(file, last + 1) - tia_file_seek(file, first) == last + 1 - first;
}

static void mark(Edit *edit, guint first, guint last, const TiaCause *cause)
{
	guint end = tia_file_seek(edit->file, last + 1);
	for (guint i = tia_file_seek(edit->file, first); i < end; i++)
		if (!edit->causes[i])
			edit->causes[i] = cause;
}

/* Widens a span of old lines to the Python function that holds both it and the new text. */
static gboolean widen(const Edit *edit, const TiaHunk *hunk, guint *first, guint *last)
{
	guint depth = indentation(edit->new_lines, hunk->new_first, hunk->new_count);
	for (guint line = *first; line <= *last; line++) {
		const TiaUnit *function = tia_source_function_at(edit->outline, line);
		if (!function || depth < indentation(edit->old_lines, function->body_line, 1) ||
		    (hunk->old_count && *last > function->last_line))
			continue;
		if (hunk->old_count && line > *first)
			return FALSE;
		*first = function->body_line;
		*last = function->last_line;
		return tia_file_seek(edit->file, *last + 1) > tia_file_seek(edit->file, *first);
	}
	return FALSE;
}

/*
 * A report speaks for the lines that it lists, and for new text between two of them. Text that is
 * indented less than what it replaces may stand outside the code that the tests ran.
 */
static void trace_hunk(Planner *planner, Edit *edit, const TiaHunk *hunk)
{
	guint first = hunk->old_first;
	guint last = hunk->old_count ? first + hunk->old_count - 1 : first + 1;
	gboolean is_vouched = last <= g_strv_length(edit->old_lines) &&
			      are_listed(edit->file, first, last) &&
			      indentation(edit->new_lines, hunk->new_first, hunk->new_count) >=
				      indentation(edit->old_lines, first, last + 1 - first);
	/* The first test to import a module is credited with all that the import ran. */
	for (guint line = first; edit->outline && is_vouched && line <= last; line++)
		is_vouched = tia_source_function_at(edit->outline, line) != NULL;

	guint shown = MAX(hunk->new_first, 1);
	if (is_vouched || widen(edit, hunk, &first, &last))
		mark(edit, first, last,
		     tia_cause_new(planner->plan->causes, NULL, edit->file->path, shown,
				   "line %u changed", shown));
	else
		give_up(planner, edit->file->path, shown,
			"line coverage cannot vouch for a changed line");
}

static void choose_visitors(Planner *planner, const Edit *edit)
{
	const TiaFileCoverage *file = edit->file;
	g_autofree gboolean *is_visited = g_new0(gboolean, file->lines->len + 1);
	for (TiaVisit visit = {0}; tia_visits_next(file, &visit);) {
		guint index = tia_file_seek(file, visit.line);
		const TiaCause *cause = edit->causes[index];
		is_visited[index] = TRUE;
		if (cause && visit.test == TIA_NO_TEST)
			give_up(planner, file->path, cause->line,
				"a changed line ran outside any test");
		else if (cause)
			choose(planner, visit.test, cause);
	}
	for (guint i = 0; i < file->lines->len; i++)
		if (edit->causes[i] && !is_visited[i] && tia_line_ran(tia_file_line(file, i)))
			give_up(planner, file->path, edit->causes[i]->line,
				"no report says which tests ran a changed line");
}

static void trace_lines(Planner *planner, const TiaFileCoverage *file, const TiaTree *tree)
{
	if (tia_token_find(file->blob)) {
		give_up(planner, file->path, 0,
			"the note withholds the uncommitted text that was measured; " TIA_KEY_HINT);
		return;
	}
	TiaRepo *repo = planner->project->repo;
	g_autoptr(GString) older = tia_source_read_blob(repo, file->blob, NULL);
	g_autoptr(GString) newer =
		tia_source_read(repo, tree, tia_tree_find(tree, file->path), NULL);
	if (!older || !newer || strlen(older->str) < older->len ||
	    strlen(newer->str) < newer->len) {
		give_up(planner, file->path, 0,
			"its text cannot be compared with what was measured");
		return;
	}
	g_auto(GStrv) old_lines = g_strsplit(older->str, "\n", -1);
	g_auto(GStrv) new_lines = g_strsplit(newer->str, "\n", -1);
	g_autoptr(TiaOutline) outline = tia_source_outline(file->path, older);
	g_autofree const TiaCause **causes = g_new0(const TiaCause *, file->lines->len + 1);
	Edit edit = {file, old_lines, new_lines, outline, causes};
	g_autoptr(GArray) hunks = tia_source_diff(older, newer);
	if (!hunks->len)
		give_up(planner, file->path, 0, "its line ends changed");
	for (guint i = 0; i < hunks->len && !planner->plan->run_all; i++)
		trace_hunk(planner, &edit, &g_array_index(hunks, TiaHunk, i));
	choose_visitors(planner, &edit);
}

/* Its own tests run, and so do those that ran any line of it, since they use it as a helper. */
static void trace_test_file(Planner *planner, const char *path, TiaChangeKind kind)
{
	const TiaCause *cause =
		tia_cause_new(planner->plan->causes, NULL, path, 0, "the test file changed");
	const TiaFileCoverage *file = tia_coverage_find(planner->coverage, path);
	for (TiaVisit visit = {0}; file && tia_visits_next(file, &visit);)
		if (visit.test != TIA_NO_TEST)
			choose(planner, visit.test, cause);
	for (guint test = 1; test < planner->coverage->tests->len; test++)
		if (g_str_equal(tia_plan_choice(planner->plan, test - 1)->path, path))
			choose(planner, test, cause);
	TiaCollect collect = {cause->path, cause, TRUE};
	if (kind != TIA_CHANGE_REMOVED)
		g_array_append_val(planner->plan->collects, collect);
}

static gboolean trace_declared(Planner *planner, const char *path)
{
	const GArray *all = planner->project->settings->declared;
	gboolean is_declared = FALSE;
	for (guint i = 0; i < all->len; i++) {
		const TiaDeclared *declared = &g_array_index(all, TiaDeclared, i);
		if (!tia_path_matches_any(declared->paths, path))
			continue;
		is_declared = TRUE;
		choose_matching(planner, declared->tests,
				tia_cause_new(planner->plan->causes, NULL, path, 0,
					      "a declared dependency changed"));
	}
	return is_declared;
}

static void trace_file(Planner *planner, const char *path, TiaChangeKind kind, const TiaTree *tree)
{
	const TiaSettings *settings = planner->project->settings;
	gboolean is_withheld = tia_token_find(path) != NULL;
	if (!is_withheld && (tia_reports_include(planner->coverage, path) ||
			     tia_path_matches_any(settings->ignore, path)))
		return;
	TiaChange change = {tia_causes_keep(planner->plan->causes, path), kind};
	if (g_hash_table_add(planner->seen, (char *)change.path))
		g_array_append_val(planner->plan->changes, change);

	const TiaFileCoverage *file = tia_coverage_find(planner->coverage, path);
	gboolean is_declared = trace_declared(planner, path);
	gboolean holds_tests = g_hash_table_contains(planner->test_files, path) ||
			       (kind == TIA_CHANGE_ADDED && tia_source_is_named_as_test(path) &&
				!planner->has_homeless);
	if (is_withheld)
		give_up(planner, NULL, 0,
			"the note withholds an untracked file that was there; " TIA_KEY_HINT);
	else if (tia_path_matches_any(settings->full_on, path))
		give_up(planner, path, 0, "it is listed in tia.fullOn");
	else if (holds_tests)
		trace_test_file(planner, path, kind);
	else if (file && kind == TIA_CHANGE_MODIFIED && !tia_source_is_named_as_test(path))
		trace_lines(planner, file, tree);
	else if (file || !is_declared)
		give_up(planner, path, 0, "line coverage cannot vouch for this file");
}

static void trace_tree(Planner *planner, const TiaTree *committed, const TiaTree *tree)
{
	g_autoptr(GTree) paths = tia_source_edits(committed, tree);
	TIA_EACH_NODE (node, planner->coverage->edits)
		g_tree_insert(paths, g_strdup(g_tree_node_key(node)), NULL);
	TIA_EACH_NODE (node, paths) {
		const char *path = g_tree_node_key(node);
		const char *before = tia_source_measured_blob(planner->coverage, committed, path);
		const TiaTreeEntry *entry = tia_tree_find(tree, path);
		if (!entry && *before)
			trace_file(planner, path, TIA_CHANGE_REMOVED, tree);
		else if (entry && !g_str_equal(entry->blob, before))
			trace_file(planner, path, *before ? TIA_CHANGE_MODIFIED : TIA_CHANGE_ADDED,
				   tree);
	}
}

static void list_tests(Planner *planner, const TiaTree *committed)
{
	for (guint test = 1; test < planner->coverage->tests->len; test++) {
		const char *id = planner->coverage->tests->pdata[test];
		g_autofree char *path = tia_path_of_test(id);
		TiaChoice choice = {.id = tia_causes_keep(planner->plan->causes, id),
				    .path = tia_causes_keep(planner->plan->causes, path),
				    .is_excluded = !tia_test_id_is_inside(id)};
		g_array_append_val(planner->plan->choices, choice);
		if (*tia_source_measured_blob(planner->coverage, committed, path))
			g_hash_table_add(planner->test_files, (char *)choice.path);
		else
			planner->has_homeless = TRUE;
	}
}

static void exclude_absent_tests(Planner *planner, const TiaTree *newer)
{
	for (guint i = 0; i < planner->plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(planner->plan, i);
		if (choice->is_excluded && choice->cause)
			give_up(planner, NULL, 0, "the name of a test leads out of the repository");
		if (choice->cause && tia_token_find(choice->path))
			give_up(planner, NULL, 0,
				"the note withholds the name of an affected test");
		choice->is_excluded |= g_hash_table_contains(planner->test_files, choice->path) &&
				       !tia_tree_find(newer, choice->path);
	}
}

static void add_caveats(Planner *planner)
{
	TiaPlan *plan = planner->plan;
	plan->is_by_lines = TRUE;
	plan->source = g_strdup_printf("line coverage from %.7s", planner->coverage->commit);
	g_ptr_array_add(plan->caveats,
			g_strdup("this rests on line coverage alone: it cannot see data files, the "
				 "environment, or results that tests share"));
	if (!planner->coverage->is_truncated)
		return;
	if (plan->choices->len >= MIN_TESTS_TO_DISTRUST && plan->changes->len)
		give_up(planner, NULL, 0, "the contexts of the report look truncated");
	else
		g_ptr_array_add(plan->caveats,
				g_strdup("the contexts of the report look truncated"));
}

TiaPlan *tia_lines_plan(TiaProject *project, const char *head, const TiaTree *older,
			const TiaTree *newer)
{
	g_autoptr(TiaCoverage) coverage = tia_coverage_nearest(project, head);
	g_autoptr(TiaTree) committed =
		coverage && tia_coverage_count_tests(coverage)
			? tia_tree_of_commit(project->repo, coverage->commit, NULL)
			: NULL;
	if (!committed)
		return NULL;
	g_autoptr(GHashTable) test_files = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	Planner planner = {project, coverage, tia_plan_new(), FALSE, test_files, seen};
	list_tests(&planner, committed);
	trace_tree(&planner, committed, newer);
	if (older)
		trace_tree(&planner, committed, older);
	choose_matching(&planner, project->settings->always,
			tia_cause_new(planner.plan->causes, NULL, NULL, 0, "listed in tia.always"));
	if (project->settings->run_all)
		tia_plan_select_all(planner.plan, tia_cause_new(planner.plan->causes, NULL, NULL, 0,
								"%s", project->settings->run_all));
	exclude_absent_tests(&planner, newer);
	add_caveats(&planner);
	return planner.plan;
}
