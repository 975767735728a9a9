#include "run/query.h"

#include "base/error.h"
#include "base/path.h"
#include "coverage/lines-plan.h"
#include "map/red.h"
#include "run/slot-paths.h"
#include "run/survey.h"
#include "select/priority.h"
#include "select/resolve.h"
#include "static/failing.h"
#include "store/history.h"

#include <string.h>

static gboolean asks_about_a_change(const TiaQuery *query)
{
	return query->since || query->range || query->staged;
}

/* Sets the newer end, and *older to the commit at the other if the question has one. */
static gboolean find_ends(TiaSelection *selection, TiaProject *project, const TiaQuery *query,
			  char **older, GError **error)
{
	const TiaRepo *repo = project->repo;
	if (query->range) {
		return tia_repo_range(repo, query->range, older, &selection->head, error) &&
		       (selection->snapshot = tia_snapshot_of_commit(
				project, selection->head, query->pytest_arguments, error));
	}
	selection->head = tia_repo_commit(repo, "HEAD", error);
	if (!selection->head ||
	    (query->since && !(*older = tia_repo_commit(repo, query->since, error))))
		return FALSE;
	if (!query->staged)
		return (selection->snapshot = tia_snapshot_of_work_tree(
				project, query->pytest_arguments, error)) != NULL;
	TiaTree *index = tia_tree_of_index(repo, error);
	selection->snapshot =
		index ? tia_snapshot_new(project, index, query->pytest_arguments) : NULL;
	*older = *older ? *older : g_strdup(selection->head);
	return index != NULL;
}

/* The map of the work tree, if it knows of a failure. No run on another map may undo that. */
static TiaEvidence *red_evidence(const TiaSelection *selection)
{
	g_autoptr(TiaEvidence) best =
		selection->snapshot->tree->is_work_tree
			? tia_evidence_best(selection->snapshot, selection->head, NULL)
			: NULL;
	return best && best->map && tia_map_is_red(best->map) ? g_steal_pointer(&best) : NULL;
}

static TiaEvidence *find_evidence(TiaSelection *selection, const TiaQuery *query, const char *older,
				  GError **error)
{
	TiaProject *project = selection->snapshot->project;
	gboolean is_inferred = query->inferring == TIA_INFER_ALWAYS;
	if (!query->map_revision && !is_inferred && !asks_about_a_change(query))
		return tia_evidence_best(selection->snapshot, selection->head, error);
	g_autoptr(TiaEvidence) red = red_evidence(selection);
	if (query->map_revision) {
		selection->overlooks_failure = red != NULL;
		return tia_evidence_of_revision(project, query->map_revision, error);
	}
	if (red)
		return g_steal_pointer(&red);
	if (is_inferred)
		return tia_evidence_nearest_note(project, selection->head, error);
	g_autoptr(TiaEvidence) note =
		tia_evidence_nearest_note(project, older ? older : selection->head, error);
	return !note || note->map ? g_steal_pointer(&note)
				  : tia_evidence_best(selection->snapshot, selection->head, error);
}

static const char *first_unobserved(const TiaMap *map, const char *const *variables)
{
	for (; variables && *variables; variables++)
		if (!tia_map_watches(map, *variables))
			return *variables;
	return NULL;
}

static void require_variables(TiaSelection *selection, const char *const *variables)
{
	const char *name = first_unobserved(selection->evidence->map, variables);
	if (name)
		tia_plan_select_all(selection->plan,
				    tia_cause_new(selection->plan->causes, NULL, NULL, 0,
						  "the map was recorded without watching %s",
						  name));
}

static gboolean add_older_end(TiaSelection *selection, const char *older, GError **error)
{
	TiaProject *project = selection->snapshot->project;
	g_autoptr(TiaSnapshot) snapshot = tia_snapshot_of_commit(
		project, older, selection->snapshot->pytest_arguments, error);
	if (!snapshot)
		return FALSE;
	TiaSettings settings = *project->settings;
	settings.keep_environment = TRUE;
	settings.compares_tables = FALSE;
	tia_survey_allow(snapshot);
	g_autoptr(TiaImpact) impact =
		tia_impact_new(selection->evidence->map, &snapshot->inputs, &settings);
	tia_plan_unite(selection->plan, tia_impact_plan(impact));
	return TRUE;
}

static gboolean plan_from_map(TiaSelection *selection, const TiaQuery *query, const char *older,
			      GError **error)
{
	TiaSnapshot *snapshot = selection->snapshot;
	const TiaEvidence *evidence = selection->evidence;
	const TiaSettings *settings = snapshot->project->settings;
	if (!query->never_collects)
		tia_survey_allow(snapshot);
	selection->impact = tia_impact_new(evidence->map, &snapshot->inputs, settings);
	selection->plan = tia_impact_plan(selection->impact);
	if (snapshot->was_stopped)
		return tia_fail(error, "pytest was interrupted before any test ran");
	selection->plan->source = tia_evidence_label(evidence);
	if (evidence->problem)
		g_ptr_array_add(selection->plan->caveats, g_strdup(evidence->problem));
	if (snapshot->error && !settings->warn_environment) {
		g_propagate_error(error, g_error_copy(snapshot->error));
		return FALSE;
	}
	require_variables(selection, query->variables);
	require_variables(selection,
			  tia_config_get_all(snapshot->project->repo->config, "tia.envvar"));
	return !asks_about_a_change(query) || add_older_end(selection, older, error);
}

/* A run that failed on these very files is made again. Returns whether that takes all tests. */
static gboolean add_red_runs(TiaSnapshot *snapshot, const TiaMap *map, GPtrArray *paths)
{
	g_autoptr(TiaTree) failed = map && map->reds->len ? tia_map_tree(map) : NULL;
	if (!failed || !tia_tree_equal(failed, snapshot->tree))
		return FALSE;
	TiaDigest options = tia_snapshot_observe(snapshot, TIA_FACT_OPTIONS, TIA_VERDICT_OPTIONS);
	for (guint i = 0; i < map->reds->len; i++) {
		const TiaRedRun *red = tia_map_red(map, i);
		if (tia_red_applies(red, options))
			return TRUE;
		for (guint j = 0; red->kind == TIA_RED_TESTS && j < red->tests->len; j++)
			g_ptr_array_add(paths, tia_path_of_test(red->tests->pdata[j]));
	}
	return FALSE;
}

/* With no revision, it plans for the change since the map that it replaces, else since HEAD. */
static gboolean plan_from_code(TiaSelection *selection, const TiaQuery *query, const char *older,
			       GError **error)
{
	TiaProject *project = selection->snapshot->project;
	const TiaMap *map = selection->evidence->map;
	gboolean is_since_map = selection->impact && !asks_about_a_change(query);
	g_clear_pointer(&selection->impact, tia_impact_free);
	selection->plan = NULL;
	g_autoptr(TiaTree) before =
		is_since_map
			? tia_map_tree(map)
			: tia_tree_of_commit(project->repo,
					     asks_about_a_change(query) ? older : selection->head,
					     error);
	g_autoptr(GPtrArray) failing = tia_failing_files(project, map);
	for (guint i = 0; is_since_map && i < map->tests->len; i++)
		if (tia_map_test(map, i)->status == TIA_TEST_PENDING)
			g_ptr_array_add(
				failing,
				g_strdup(tia_map_file(map, tia_map_test(map, i)->file)->path));
	gboolean is_red = add_red_runs(selection->snapshot, map, failing);
	selection->inference = before ? tia_inference_new(selection->snapshot, before,
							  &query->inference, failing, error)
				      : NULL;
	selection->plan = selection->inference ? selection->inference->plan : NULL;
	if (selection->plan && is_red)
		tia_plan_select_all(selection->plan, tia_cause_new(selection->plan->causes, NULL,
								   NULL, 0, TIA_RED_CAUSE));
	return selection->plan != NULL;
}

/* How the environment differs from the map's, if that leaves no test to skip; else NULL. */
static char *environment_difference(const TiaSelection *selection)
{
	const TiaMap *map = selection->evidence->map;
	const TiaSettings *settings = selection->snapshot->project->settings;
	TiaTotals totals = tia_plan_totals(selection->plan);
	if (settings->warn_environment || settings->keep_environment ||
	    totals.selected < totals.known)
		return NULL;
	g_autoptr(GPtrArray) facts = tia_map_facts(map, map->session);
	for (guint i = 0; i < facts->len; i++) {
		const TiaFact *fact = facts->pdata[i];
		if (!tia_fact_is_environment(fact))
			continue;
		TiaDigest now = tia_snapshot_observe(selection->snapshot, fact->kind, fact->key);
		if (!tia_fact_holds(fact, now))
			return fact->flags & TIA_FACT_PRIVATE_KEY
				       ? g_strdup("a variable changed")
				       : tia_fact_describe_change(fact, now);
	}
	return NULL;
}

static gboolean plan_with_map(TiaSelection *selection, const TiaQuery *query, const char *older,
			      GError **error)
{
	if (!plan_from_map(selection, query, older, error))
		return FALSE;
	g_autofree char *difference = query->inferring ? environment_difference(selection) : NULL;
	gboolean infers = difference && selection->snapshot->project->settings->infer_environment;
	if (infers && !plan_from_code(selection, query, older, error))
		return FALSE;
	if (difference)
		g_ptr_array_add(selection->plan->caveats,
				g_strdup_printf(infers ? "the map is from another environment "
							 "(%s), so the plan is inferred"
						       : "the map is from another environment "
							 "(%s)\nhint: with tia.environment=static, "
							 "the plan is inferred from the code",
						difference));
	return TRUE;
}

/* Leaves the plan NULL unless a coverage report has given a per-test map. */
static gboolean plan_from_lines(TiaSelection *selection, const TiaQuery *query, const char *older,
				GError **error)
{
	TiaProject *project = selection->snapshot->project;
	gboolean is_about_change = asks_about_a_change(query);
	g_autoptr(TiaTree) before =
		is_about_change ? tia_tree_of_commit(project->repo, older, error) : NULL;
	if (is_about_change && !before)
		return FALSE;
	TiaPlan *plan = selection->plan =
		tia_lines_plan(project, selection->head, before, selection->snapshot->tree);
	if (plan && !is_about_change && !plan->changes->len)
		tia_plan_select_all(plan, tia_cause_new(plan->causes, NULL, NULL, 0,
							"nothing has changed, but a report does "
							"not say which tests passed"));
	return TRUE;
}

static gboolean plan_without_map(TiaSelection *selection, const TiaQuery *query, const char *older,
				 GError **error)
{
	const char *problem = selection->evidence->problem;
	gboolean is_about_change = asks_about_a_change(query);
	if (!problem && query->inferring == TIA_INFER_FOR_EDITS &&
	    !plan_from_lines(selection, query, older, error))
		return FALSE;
	if (selection->plan)
		return TRUE;
	if (!problem &&
	    query->inferring >= (is_about_change ? TIA_INFER_FOR_CHANGES : TIA_INFER_FOR_EDITS)) {
		if (!plan_from_code(selection, query, older, error))
			return FALSE;
		if (is_about_change || selection->plan->changes->len)
			return TRUE;
		/* Nothing says that the tests of a clean work tree have ever passed. */
		g_clear_pointer(&selection->inference, tia_inference_free);
	}
	TiaPlan *plan = selection->plan = tia_plan_new();
	tia_plan_select_all(plan, tia_cause_new(plan->causes, NULL, NULL, 0, "%s",
						problem ? problem : "there is no map yet"));
	return TRUE;
}

TiaSelection *tia_selection_new(TiaProject *project, const TiaQuery *query, GError **error)
{
	g_autoptr(TiaSelection) selection = g_new0(TiaSelection, 1);
	g_autofree char *older = NULL;
	if (!find_ends(selection, project, query, &older, error) ||
	    !(selection->evidence = find_evidence(selection, query, older, error)))
		return NULL;
	tia_evidence_unseal(selection->evidence, selection->snapshot);
	gboolean is_planned = query->inferring == TIA_INFER_ALWAYS
				      ? plan_from_code(selection, query, older, error)
			      : selection->evidence->map
				      ? plan_with_map(selection, query, older, error)
				      : plan_without_map(selection, query, older, error);
	if (is_planned && selection->impact && !query->never_collects)
		selection->measure = tia_measure_new(selection->snapshot, selection->impact,
						     selection->evidence->map);
	return is_planned ? g_steal_pointer(&selection) : NULL;
}

void tia_selection_prioritize(const TiaSelection *selection)
{
	const TiaProject *project = selection->snapshot->project;
	g_autoptr(GHashTable) failures = tia_history_failures(project->database, project->profile);
	tia_plan_prioritize(selection->plan, failures);
}

static void add_slot_path(const TiaSelection *selection, TiaCause *cause)
{
	const TiaMap *survey = selection->snapshot->survey.map;
	const char *name =
		*cause->owner == TIA_OWNER_CLASS ? tia_chain_last(cause->slot) : cause->slot;
	g_autofree char *path = tia_slot_paths_compare(
		selection->snapshot->project->database, selection->evidence->map->slots,
		survey ? survey->slots : NULL, cause->owner, name);
	g_autofree char *text = path ? g_strconcat(cause->slot, path, " differs", NULL) : NULL;
	cause->text = text ? tia_causes_keep(selection->plan->causes, text) : cause->text;
	cause->owner = NULL;
}

void tia_selection_add_slot_paths(const TiaSelection *selection)
{
	for (guint i = 0; i < selection->plan->choices->len; i++)
		for (const TiaCause *cause = tia_plan_choice(selection->plan, i)->cause; cause;
		     cause = cause->from)
			if (cause->owner)
				add_slot_path(selection, (TiaCause *)cause);
}

void tia_selection_free(TiaSelection *selection)
{
	g_clear_pointer(&selection->measure, tia_measure_free);
	if (selection->impact)
		tia_impact_free(selection->impact);
	else if (selection->inference)
		tia_inference_free(selection->inference);
	else
		g_clear_pointer(&selection->plan, tia_plan_free);
	g_clear_pointer(&selection->evidence, tia_evidence_free);
	g_clear_pointer(&selection->snapshot, tia_snapshot_free);
	g_free(selection->head);
	g_free(selection);
}

TiaPublisher *tia_selection_publisher(const TiaSelection *selection)
{
	const TiaEvidence *evidence = selection->evidence;
	TiaPublisher *publisher = tia_publisher_new(selection->snapshot->project, selection->head,
						    evidence->is_local ? evidence->commit : NULL);
	if (evidence->is_local && evidence->map)
		tia_publisher_add_local_map(publisher, evidence->map);
	return publisher;
}
