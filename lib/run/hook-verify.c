#include "run/hook-verify.h"

#include "base/error.h"
#include "inputs/pytest.h"
#include "inputs/temp-project.h"
#include "run/schedule.h"
#include "store/history.h"
#include "store/local-maps.h"
#include "store/save.h"
#include "store/seal.h"

#include <git2.h>

static gboolean is_noted(const TiaSelection *selection)
{
	const TiaProject *project = selection->snapshot->project;
	if (selection->plan->changes->len ||
	    !g_str_equal(selection->evidence->commit, selection->head))
		return FALSE;
	g_autofree char *path = g_strconcat(project->notes_ref, ":", selection->head, NULL);
	g_autofree char *blob =
		selection->evidence->is_local ? tia_repo_lookup(project->repo, path) : NULL;
	return blob || !selection->evidence->is_local;
}

static gboolean carry_forward(const TiaSelection *selection, GError **error)
{
	g_autoptr(TiaMap) map = tia_impact_advance(selection->impact);
	return tia_save_as_note(selection->snapshot, map, selection->head, error);
}

/* The local map of exactly these files, if no note could add a result to it. */
static TiaEvidence *complete_local_map(TiaSnapshot *snapshot)
{
	TiaProject *project = snapshot->project;
	g_autoptr(GBytes) manifest = tia_manifest_of_tree(snapshot->tree);
	g_autoptr(GArray) maps = tia_maps_list(project->database, project->profile, manifest);
	const TiaKeptMap *kept = (const TiaKeptMap *)(void *)maps->data;
	if (!maps->len || kept->distance)
		return NULL;
	g_autoptr(TiaEvidence) evidence = g_new0(TiaEvidence, 1);
	evidence->is_local = TRUE;
	evidence->commit = g_strdup(kept->head);
	evidence->map = tia_map_unseal(tia_maps_load(project->database, kept->id, &evidence->size),
				       snapshot);
	for (guint i = 0; evidence->map && i < evidence->map->tests->len; i++)
		if (tia_map_test(evidence->map, i)->status == TIA_TEST_PENDING)
			return NULL;
	return evidence->map ? g_steal_pointer(&evidence) : NULL;
}

/* What is pending at a commit, found without checking it out. Without a map it has no plan. */
static TiaSelection *assess(TiaProject *project, const char *commit, GError **error)
{
	g_autoptr(TiaSelection) selection = g_new0(TiaSelection, 1);
	selection->head = g_strdup(commit);
	project->settings->compares_tables = TRUE;
	TiaSnapshot *snapshot = selection->snapshot =
		tia_snapshot_of_commit(project, commit, NULL, error);
	if (!snapshot)
		return NULL;
	if (project->settings->keep_environment)
		selection->evidence = complete_local_map(snapshot);
	if (!selection->evidence &&
	    !(selection->evidence = tia_evidence_best(snapshot, commit, error)))
		return NULL;
	if (selection->evidence->map) {
		selection->impact = tia_impact_new(selection->evidence->map, &snapshot->inputs,
						   project->settings);
		selection->plan = tia_impact_plan(selection->impact);
	}
	return g_steal_pointer(&selection);
}

/*
 * libgit2 reads all the system's certificates as it starts, so that is done in a thread meanwhile.
 */
static gpointer start_libgit2(gpointer unused G_GNUC_UNUSED)
{
	git_libgit2_init();
	return NULL;
}

gboolean tia_refresh_note(TiaProject *project, const char *commit, gboolean *has_pending,
			  GError **error)
{
	project->settings->keep_environment = TRUE;
	GThread *warming = g_thread_new(NULL, start_libgit2, NULL);
	g_autoptr(TiaSelection) selection = assess(project, commit, error);
	g_thread_join(warming);
	*has_pending = selection && selection->plan && tia_plan_has_work(selection->plan);
	if (!selection || !selection->plan)
		return selection != NULL;
	gboolean is_carried = carry_forward(selection, error);
	tia_history_add_cost(project->database, project->profile, tia_project_seconds(project));
	return is_carried;
}

static gboolean apply_schedule(const TiaSelection *selection, const char *const *branches,
			       GError **error)
{
	const TiaProject *project = selection->snapshot->project;
	const TiaMap *map = selection->evidence->map;
	for (; branches && *branches; branches++)
		if (!tia_schedule_apply(project, map, *branches, selection->plan, error))
			return FALSE;
	return tia_schedule_apply(project, map, NULL, selection->plan, error);
}

static gboolean has_own_settings(TiaSnapshot *snapshot)
{
	const TiaTreeEntry *entry = tia_tree_find(snapshot->tree, ".gittia");
	g_autofree char *path = tia_files_absolute(snapshot->files, ".gittia");
	return entry && entry->digest != tia_observe_disk(path);
}

/* Even with no test to run, the coverage may have fallen below its threshold. */
static gboolean awaits_report(const TiaSelection *selection)
{
	const TiaProject *project = selection->snapshot->project;
	g_autoptr(TiaPytestOptions) options =
		tia_pytest_options_new(project, selection->snapshot->pytest_arguments);
	if (!tia_measure_is_expected(project, options, selection->evidence->map))
		return FALSE;
	g_autoptr(TiaMap) map = tia_impact_advance(selection->impact);
	return !map->measured.is_judged;
}

static gboolean is_settled(const TiaSelection *selection)
{
	TiaSnapshot *snapshot = selection->snapshot;
	if (!selection->plan || snapshot->error || tia_plan_has_work(selection->plan))
		return FALSE;
	for (const char *const *name =
		     tia_config_get_all(snapshot->project->repo->config, "tia.envvar");
	     *name; name++)
		if (!tia_map_watches(selection->evidence->map, *name))
			return FALSE;
	return !has_own_settings(snapshot) && !awaits_report(selection);
}

static gboolean is_checked_out(const TiaSelection *selection)
{
	const TiaRepo *repo = selection->snapshot->project->repo;
	g_autofree char *head = tia_repo_lookup(repo, "HEAD");
	g_autoptr(TiaTree) tree =
		g_strcmp0(head, selection->head) == 0 ? tia_tree_of_work_tree(repo, NULL) : NULL;
	return tree && !tree->has_edits && tia_tree_equal(tree, selection->snapshot->tree) &&
	       !tia_files_other_submodules(selection->snapshot->files)->len;
}

static TiaRun *run_pending(TiaProject *project, const TiaVerifyOptions *options, GError **error)
{
	const TiaQuery query = {0};
	project->settings->compares_tables = TRUE;
	g_autoptr(TiaSelection) selection = tia_selection_new(project, &query, error);
	if (!selection || !apply_schedule(selection, options->branches, error))
		return NULL;
	options->announce(selection);
	TiaRun *run = tia_run(selection, &(TiaRunOptions){0}, error);
	if (run) {
		tia_run_save(run, selection);
		tia_run_remember(run, selection, TRUE);
	}
	return run;
}

TiaRun *tia_verify(TiaProject *project, const TiaVerifyOptions *options, GError **error)
{
	g_autoptr(TiaSelection) selection = assess(project, options->commit, error);
	if (!selection || (selection->plan && !apply_schedule(selection, options->branches, error)))
		return NULL;
	if (is_settled(selection)) {
		options->announce(selection);
		g_autoptr(GError) problem = NULL;
		if (!is_noted(selection) && !carry_forward(selection, &problem))
			tia_notice("cannot write the note: %s", problem->message);
		return tia_run_new();
	}
	if (!options->spares_work_tree && is_checked_out(selection))
		return run_pending(project, options, error);
	g_autoptr(TiaTempProject) temp = tia_temp_project_new(project, options->commit, error);
	return temp ? run_pending(temp->project, options, error) : NULL;
}

gboolean tia_verify_has_passed(const TiaRun *run)
{
	return !run->was_interrupted && !run->failed->len && tia_pytest_is_green(run->status);
}
