#include "run/record.h"

#include "base/error.h"
#include "base/strings.h"
#include "inputs/pytest-options.h"
#include "inputs/temp-project.h"
#include "run/run.h"
#include "run/stability.h"
#include "share/remote.h"

static gboolean check_in_reverse(TiaRun *run, const TiaSelection *selection, TiaRunOptions options,
				 void (*report_unstable)(const GPtrArray *ids), GError **error)
{
	tia_notice("running the tests again, in reverse order");
	options.reverse = TRUE;
	g_autoptr(TiaRun) again = tia_run(selection, &options, error);
	if (!again)
		return FALSE;
	if (!again->map || again->was_interrupted)
		return tia_fail(error, "the run in reverse order did not finish");
	g_autoptr(GPtrArray) unstable = tia_mark_unstable(run->map, again->map);
	report_unstable(unstable);
	return TRUE;
}

static void save(const TiaRun *run, const TiaSelection *selection)
{
	const TiaProject *project = selection->snapshot->project;
	gboolean is_noted = tia_run_save(run, selection);
	tia_run_remember(run, selection, FALSE);
	if (is_noted)
		tia_notice("recorded %u test%s in the note of %.7s", run->ran, tia_plural(run->ran),
			   selection->head);
	else if (project->repo->sha256)
		tia_notice("%s", selection->evidence->problem);
	else if (run->was_interrupted)
		tia_notice("the run did not finish; its unfinished tests stay pending");
	else
		tia_notice("recorded %u test%s locally; a note needs a work tree without "
			   "uncommitted changes",
			   run->ran, tia_plural(run->ran));
}

static gboolean record_here(TiaProject *project, const TiaRecordOptions *options, int *status,
			    GError **error)
{
	/* The old map only fills in for tests that this run does not reach. */
	g_autoptr(TiaPytestOptions) given =
		tia_pytest_options_new(project, options->pytest_arguments);
	const TiaQuery query = {.pytest_arguments = options->pytest_arguments,
				.never_collects = !given->filters && !given->narrows};
	g_autoptr(TiaSelection) selection = tia_selection_new(project, &query, error);
	if (!selection ||
	    (options->shard && !tia_shard_start(options->shard, selection, TRUE, error)))
		return FALSE;
	const TiaRunOptions all = {.everything = TRUE,
				   .afresh = TRUE,
				   .variables = options->variables,
				   .shard = options->shard};
	g_autoptr(TiaRun) run = tia_run(selection, &all, error);
	if (!run)
		return FALSE;
	gboolean is_checked =
		!options->report_unstable || !run->map || run->was_interrupted ||
		check_in_reverse(run, selection, all, options->report_unstable, error);
	save(run, selection);
	*status = run->status;
	return is_checked;
}

gboolean tia_record(TiaProject *project, const TiaRecordOptions *options, int *status,
		    GError **error)
{
	tia_remote_absorb(project);
	if (!options->revision)
		return record_here(project, options, status, error);
	g_autofree char *commit = tia_repo_commit(project->repo, options->revision, error);
	g_autoptr(TiaTempProject) temp =
		commit ? tia_temp_project_new(project, commit, error) : NULL;
	return temp && record_here(temp->project, options, status, error);
}
