#include "drift/capture.h"

#include "base/error.h"
#include "drift/calls.h"
#include "drift/scratch.h"
#include "drift/survey.h"
#include "inputs/command.h"
#include "inputs/pytest.h"

static char *write_job(const TiaProject *project, const TiaDriftCaptureOptions *options,
		       const char *scratch, GError **error)
{
	g_autoptr(TiaTree) tree = tia_tree_of_work_tree(project->repo, error);
	if (!tree)
		return NULL;
	g_autoptr(json_t) own = json_array();
	g_autoptr(json_t) recorded = json_array();
	for (guint i = 0; i < tree->entries->len; i++) {
		const char *path = tia_tree_at(tree, i)->path;
		if (g_str_has_suffix(path, ".py"))
			json_array_append_new(own, json_string(path));
		if (tia_drift_scope_holds(&options->scope, path))
			json_array_append_new(recorded, json_string(path));
	}
	if (!json_array_size(recorded)) {
		tia_fail(error,
			 "there is no Python code to record\nhint: --package takes the name "
			 "that code is imported by, and --subdir the directory that holds it");
		return NULL;
	}
	g_autoptr(json_t) job =
		json_pack("{ss ss sO sO si}", "root", project->repo->root, "output", scratch, "own",
			  own, "recorded", recorded, "cap", options->cap);
	g_autofree char *file = g_build_filename(scratch, "job", NULL);
	if (job && json_dump_file(job, file, JSON_COMPACT) == 0)
		return g_steal_pointer(&file);
	tia_fail(error, "cannot write '%s'", file);
	return NULL;
}

static gboolean run_suite(const TiaProject *project, const char *const *arguments, const char *job,
			  int *status, GError **error)
{
	g_autofree char *dir = g_path_get_dirname(job);
	g_auto(GStrv) environment =
		tia_command_prepare(project, dir, "git_tia_drift.plugin", arguments, error);
	TiaEnding ending;
	if (!environment || !tia_command_run(project, environment, -1, &ending, error))
		return FALSE;
	*status = ending.status;
	return (tia_pytest_has_tested(*status) && !ending.was_interrupted) ||
	       tia_fail(error, "'%s' %s with status %d, so nothing was recorded", *project->command,
			ending.was_interrupted ? "was cut short" : "ended", *status);
}

static guint count_functions(const GArray *inputs)
{
	guint count = 0;
	for (guint i = 0; i < inputs->len; i++)
		count += !i || tia_drift_input(inputs, i)->function !=
				       tia_drift_input(inputs, i - 1)->function;
	return count;
}

gboolean tia_drift_capture(const TiaProject *project, const TiaDriftCaptureOptions *options,
			   TiaDriftCaptured *captured, GError **error)
{
	g_autoptr(TiaDriftScratch) scratch = tia_drift_scratch_new(options->is_unconfined, error);
	g_autofree char *job = scratch ? write_job(project, options, scratch->path, error) : NULL;
	g_autoptr(TiaDriftRecording) recording = tia_drift_recording_new(&options->scope);
	if (!job ||
	    !run_suite(project, options->pytest_arguments, job, &captured->test_status, error) ||
	    !tia_drift_read_calls(recording, scratch->path, options->cap, error))
		return FALSE;
	if (!json_array_size(recording->functions))
		return tia_fail(error, "the suite called none of the project's functions\n"
				       "hint: it has to import them from the work tree, as with an "
				       "editable install");

	guint taken = recording->inputs->len;
	TiaDriftReplayer replayer = {.project = project,
				     .scratch = scratch,
				     .timeout = options->timeout,
				     .jobs = options->jobs};
	if (!tia_drift_survey(recording, replayer, error))
		return FALSE;
	captured->inputs = recording->inputs->len;
	captured->dropped = taken - captured->inputs;
	captured->functions = count_functions(recording->inputs);
	captured->uncovered = json_array_size(recording->functions) - captured->functions;
	return tia_drift_recording_save(recording, project, error);
}
