#include "drift/capture.h"

#include "drift/calls.h"
#include "drift/scratch.h"
#include "drift/survey.h"
#include "repo/error.h"

#include <gio/gio.h>

/* With any other status, pytest did not get through the suite. */
#define PYTEST_TESTS_FAILED 1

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
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_addv(builder, (const char **)project->command);
	g_strv_builder_add_many(builder, "-p", "git_tia_drift.plugin", NULL);
	g_strv_builder_addv(builder, (const char **)arguments);
	g_auto(GStrv) argv = g_strv_builder_end(builder);

	g_auto(GStrv) environment = tia_test_environment();
	g_autofree char *home = g_canonicalize_filename(tia_data_dir(), NULL);
	const char *users_path = g_environ_getenv(environment, "PYTHONPATH");
	g_autofree char *import_path = users_path && *users_path
					       ? g_strconcat(users_path, ":", home, NULL)
					       : g_strdup(home);
	g_autofree char *directory =
		g_build_filename(project->repo->root, project->directory, NULL);
	g_autoptr(GSubprocessLauncher) launcher =
		g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_INHERIT);
	g_subprocess_launcher_set_environ(launcher, environment);
	g_subprocess_launcher_setenv(launcher, "PYTHONPATH", import_path, TRUE);
	g_subprocess_launcher_setenv(launcher, "GIT_TIA_DRIFT_JOB", job, TRUE);
	g_subprocess_launcher_set_cwd(launcher, directory);
	g_autoptr(GSubprocess) suite =
		g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, NULL);
	if (!suite)
		return tia_fail(error, "cannot run '%s'\nhint: tia.command names the test command",
				*argv);
	if (!g_subprocess_wait(suite, NULL, error))
		return FALSE;
	if (g_subprocess_get_if_signaled(suite))
		return tia_fail(error, "'%s' died of signal %d, so nothing was recorded", *argv,
				g_subprocess_get_term_sig(suite));
	*status = g_subprocess_get_exit_status(suite);
	return *status <= PYTEST_TESTS_FAILED ||
	       tia_fail(error, "'%s' ended with status %d, so nothing was recorded", *argv,
			*status);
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
	g_autoptr(TiaDriftScratch) scratch = tia_drift_scratch_new(error);
	g_autofree char *job = scratch ? write_job(project, options, scratch, error) : NULL;
	g_autoptr(TiaDriftRecording) recording = tia_drift_recording_new(&options->scope);
	if (!job ||
	    !run_suite(project, options->pytest_arguments, job, &captured->test_status, error) ||
	    !tia_drift_read_calls(recording, scratch, options->cap, error))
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
