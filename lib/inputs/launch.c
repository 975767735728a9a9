#include "inputs/launch.h"

#include "base/error.h"
#include "base/installation.h"
#include "inputs/launcher.h"
#include "inputs/preload.h"
#include "inputs/temp-project.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static GStrv environment_for(const TiaLaunch *launch, const TiaProject *project,
			     const char *job_file)
{
	g_autofree char *bytecode =
		g_build_filename(tia_database_dir(project->database), "bytecode", NULL);
	GStrv environment = tia_command_environment();
	g_autofree char *home = g_canonicalize_filename(tia_data_dir(), NULL);
	g_autofree char *path =
		g_strconcat(home, "/prelude:", g_environ_getenv(environment, "PYTHONPATH"), NULL);
	environment = g_environ_setenv(environment, "PYTHONPATH", path, TRUE);
	environment = g_environ_setenv(environment, "GIT_TIA_BYTECODE", bytecode, FALSE);
	environment = g_environ_setenv(environment, "GIT_TIA_JOB", job_file, TRUE);
	if (project->origin)
		environment = tia_temp_project_redirect(environment, project->origin,
							project->repo->root, launch->dir);
	return environment;
}

static gboolean spawn(TiaLaunch *launch, const TiaProject *project, const TiaLaunchInput *input,
		      int output, GError **error)
{
	g_autoptr(TiaPreload) preload = tia_preload_new(project, launch->dir, error);
	g_auto(GStrv) environment =
		preload ? tia_preload_environment(preload, input->environment) : NULL;
	return preload && tia_command_run(project, "git_tia.plugin", input->arguments, environment,
					  output, &launch->ending, error);
}

static json_t *first_record(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	return json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL);
}

/* A worker's import path has what xdist added, so only its controller speaks for the command. */
static json_t *find_python(const char *dir)
{
	g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autoptr(json_t) record =
			g_str_has_prefix(name, "pytest-") ? first_record(dir, name) : NULL;
		if (g_str_equal(tia_json_text(json_array_get(record, 0)), "python"))
			return json_incref(json_array_get(record, 1));
	}
	return NULL;
}

static void explain_silence(const TiaLaunch *launch, const TiaProject *project,
			    const char *output_file, GError **error)
{
	g_autofree char *output = NULL;
	g_file_get_contents(output_file, &output, NULL, NULL);
	g_autofree char *command = g_strjoinv(" ", project->command);
	if (launch->ending.was_interrupted)
		tia_fail(error, "'%s' was interrupted before any test ran", command);
	else
		tia_fail(error,
			 "'%s' ended with status %d without starting pytest and its recorder\n%s"
			 "hint: tia.command has to run pytest, and hand on its arguments and "
			 "environment\nhint: if it does, check that there is room in '%s'",
			 command, launch->ending.status, output ? output : "", g_get_tmp_dir());
}

static void mention_blindness(const TiaLaunch *launch)
{
	static gboolean is_said;
	if (is_said || !json_is_true(json_object_get(launch->python, "blind")))
		return;
	is_said = TRUE;
	tia_notice("the recorder could not be loaded into pytest, so no test will be skipped\n"
		   "hint: it needs CPython 3.10 to 3.15 with the GIL, linked with this system's C "
		   "library");
}

static gboolean write_job(const TiaLaunch *launch, const TiaProject *project, json_t *job,
			  const char *file, GError **error)
{
	g_autofree char *plugin = g_build_filename(tia_data_dir(), "git_tia", "plugin.py", NULL);
	if (!g_file_test(plugin, G_FILE_TEST_EXISTS))
		return tia_fail(error,
				"the recorder is missing from '%s'\nhint: run 'make install', or "
				"set GIT_TIA_DATADIR to lib/python of the sources",
				tia_data_dir());
	json_object_set_new(job, "root", tia_json_string(project->repo->root));
	json_object_set_new(job, "logs", tia_json_string(launch->dir));
	return json_dump_file(job, file, JSON_COMPACT) == 0 ||
	       tia_fail(error, "cannot write '%s': %s", file, g_strerror(errno));
}

TiaLaunch *tia_launch(const TiaProject *project, json_t *job, const char *const *arguments,
		      gboolean is_quiet, GError **error)
{
	g_autoptr(TiaLaunch) launch = g_new0(TiaLaunch, 1);
	launch->scratch = tia_scratch_new("logs", error);
	if (!launch->scratch)
		return NULL;
	launch->dir = launch->scratch->path;
	g_autofree char *job_file = g_build_filename(launch->dir, "job", NULL);
	g_autofree char *output_file = g_build_filename(launch->dir, "output", NULL);
	if (!write_job(launch, project, job, job_file, error))
		return NULL;
	int output = is_quiet ? open(output_file, O_WRONLY | O_CREAT, 0600) : -1;
	g_auto(GStrv) environment = environment_for(launch, project, job_file);
	const char *seed = json_string_value(json_object_get(job, "seed"));
	if (seed)
		environment = g_environ_setenv(environment, "PYTHONHASHSEED", seed, TRUE);
	const TiaLaunchInput input = {launch->dir, environment, arguments, g_get_real_time()};
	gboolean has_run = spawn(launch, project, &input, output, error);
	if (output >= 0)
		close(output);
	if (has_run && project->origin && !tia_temp_project_check_imports(launch->dir, error))
		return NULL;
	if (has_run && !(launch->python = find_python(launch->dir)))
		explain_silence(launch, project, output_file, error);
	if (!launch->python)
		return NULL;
	if (!json_is_false(json_object_get(job, "runs_tests")))
		tia_launcher_learn(project, &input, launch->python);
	if (!is_quiet)
		mention_blindness(launch);
	return g_steal_pointer(&launch);
}

void tia_launch_free(TiaLaunch *launch)
{
	g_clear_pointer(&launch->scratch, tia_scratch_free);
	json_decref(launch->python);
	g_free(launch);
}
