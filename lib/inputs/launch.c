#include "inputs/launch.h"

#include "base/error.h"
#include "base/installation.h"
#include "inputs/container.h"
#include "inputs/launcher.h"
#include "inputs/preload.h"
#include "inputs/pytest.h"
#include "inputs/temp-project.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/*
 * Python would draw a seed for its hashes anyway. Given one, tox does not draw its own, and the
 * recorder takes this one away again.
 */
static void choose_seed(json_t *job)
{
	if (g_getenv("PYTHONHASHSEED"))
		json_object_del(job, "seed");
	else if (!json_object_get(job, "seed"))
		json_object_set_new(job, "seed", json_sprintf("%u", g_random_int() | 1));
}

static GStrv environment_for(const TiaLaunch *launch, const TiaProject *project, const json_t *job,
			     const char *const *arguments, GError **error)
{
	GStrv environment =
		tia_command_prepare(project, launch->dir, "git_tia.plugin", arguments, error);
	const char *seed = json_string_value(json_object_get(job, "seed"));
	if (environment && seed)
		environment = g_environ_setenv(environment, "PYTHONHASHSEED", seed, TRUE);
	if (environment && project->origin)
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
	return preload && tia_command_run(project, environment, output, &launch->ending, error);
}

/* Of each file whose name starts with `prefix`, the value of its first record, if of that type. */
static json_t *first_records(const char *dir, const char *prefix, const char *type)
{
	json_t *values = json_array();
	g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(dir, name, NULL);
		g_autoptr(json_t) record =
			g_str_has_prefix(name, prefix)
				? json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL)
				: NULL;
		if (g_str_equal(tia_json_text(json_array_get(record, 0)), type))
			json_array_append(values, json_array_get(record, 1));
	}
	return values;
}

/* make exits with 2 for any failure, which from pytest means an interruption; a script may with 0.
 */
static void prefer_status_of_pytest(TiaLaunch *launch, gsize n_sessions)
{
	g_autoptr(json_t) statuses = first_records(launch->dir, "status-", "status");
	TiaEnding *ending = &launch->ending;
	if (ending->was_interrupted || json_array_size(statuses) < n_sessions)
		return;
	int failure = 0;
	gboolean lacked_tests = FALSE;
	for (gsize i = 0; i < json_array_size(statuses); i++) {
		int status = (int)json_integer_value(json_array_get(statuses, i));
		lacked_tests |= status == TIA_PYTEST_NO_TESTS;
		failure = tia_pytest_is_green(status) ? failure : MAX(failure, status);
	}
	if (failure)
		ending->status = failure;
	else if (ending->status && lacked_tests && n_sessions == 1)
		ending->status = TIA_PYTEST_NO_TESTS;
	else if (ending->status == TIA_PYTEST_INTERRUPTED || ending->status == TIA_PYTEST_NO_TESTS)
		ending->status = TIA_PYTEST_FAILED;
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
			 "hint: tia.command has to run pytest, on Python 3.10 or later\n"
			 "hint: if it does, check that there is room in '%s'\n"
			 "hint: a container needs that folder, '%s' and '%s'; with Docker, run git "
			 "tia "
			 "inside it",
			 command, launch->ending.status, output ? output : "", g_get_tmp_dir(),
			 tia_data_dir(), tia_recorder_library());
}

static void mention_blindness(const TiaLaunch *launch)
{
	static gboolean is_said;
	const char *problem = json_is_true(json_object_get(launch->python, "blind"))
				      ? "the recorder could not be loaded into pytest\nhint: it "
					"needs CPython 3.10 to "
					"3.15 with the GIL, linked with this system's C library"
				      : tia_launcher_problem(launch->python);
	if (is_said || !problem)
		return;
	is_said = TRUE;
	int length = (int)strcspn(problem, "\n");
	tia_notice("%.*s, so no test will be skipped%s", length, problem, problem + length);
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
	tia_container_describe_host(project, job);
	choose_seed(job);
	return json_dump_file(job, file, JSON_COMPACT) == 0 ||
	       tia_fail(error, "cannot write '%s': %s", file, g_strerror(errno));
}

/* `pythons` has a description for each time that the command has started pytest. */
static void learn(TiaLaunch *launch, const TiaProject *project, const TiaLaunchInput *input,
		  const json_t *job, const json_t *pythons)
{
	gsize count = json_array_size(pythons);
	gsize expected = json_integer_value(json_object_get(job, "sessions"));
	prefer_status_of_pytest(launch, count);
	launch->python = json_is_false(json_object_get(job, "runs_tests"))
				 ? json_incref(json_array_get(pythons, 0))
				 : tia_launcher_learn(project, input, pythons);
	launch->is_cut_short = count < expected && launch->ending.status;
	/* A pass in one session may stand for all, so none counts. A log without an end says that.
	 */
	g_autofree char *missing = g_build_filename(launch->dir, "pytest-missing", NULL);
	if (launch->is_cut_short)
		close(open(missing, O_WRONLY | O_CREAT, 0600));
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
	g_auto(GStrv) environment = environment_for(launch, project, job, arguments, error);
	if (!environment)
		return NULL;
	int output = is_quiet ? open(output_file, O_WRONLY | O_CREAT, 0600) : -1;
	const TiaLaunchInput input = {launch->dir, environment, arguments, g_get_real_time()};
	gboolean has_run = spawn(launch, project, &input, output, error);
	if (output >= 0)
		close(output);
	if (!has_run || (project->origin && !tia_temp_project_check_imports(launch->dir, error)))
		return NULL;
	/* A worker's import path has what xdist added, so only its controller speaks. */
	g_autoptr(json_t) pythons = first_records(launch->dir, "pytest-", "python");
	if (!json_array_size(pythons)) {
		explain_silence(launch, project, output_file, error);
		return NULL;
	}
	if (project->origin && tia_container_lacks_project(json_array_get(pythons, 0))) {
		tia_fail(error,
			 "the container that pytest ran in lacks the checkout of the commit\n"
			 "hint: have tia.command mount '.', and start pytest there");
		return NULL;
	}
	learn(launch, project, &input, job, pythons);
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
