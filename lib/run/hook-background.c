#include "run/hook-background.h"

#include "base/error.h"
#include "base/lock.h"
#include "base/strings.h"
#include "git/environment.h"
#include "run/hook-verify.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define NICENESS 10

static char *state_file(const TiaProject *project, const char *name)
{
	return g_build_filename(tia_database_dir(project->database), name, NULL);
}

static char *queue_file(const TiaProject *project)
{
	return g_build_filename(project->repo->git_dir, "tia-refresh-queue", NULL);
}

static void detach(gpointer unused G_GNUC_UNUSED)
{
	setsid();
}

gboolean tia_background_start(const TiaProject *project, GError **error)
{
	g_autofree char *queue = queue_file(project);
	int place = tia_lock(queue, FALSE);
	if (place < 0)
		return TRUE;
	g_auto(GStrv) environment = tia_test_environment();
	if (g_getenv("GIT_TIA_KEY"))
		environment =
			g_environ_setenv(environment, "GIT_TIA_KEY", g_getenv("GIT_TIA_KEY"), TRUE);
	/* With git in between, a second process would hold on to the job's input. */
	char *argv[] = {"git-tia", "hook", "refresh", NULL};
	/* The job's place in the queue is its standard input. */
	gboolean has_started = g_spawn_async_with_fds(
		project->repo->root, argv, environment,
		G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
		detach, NULL, NULL, place, -1, -1, error);
	close(place);
	return has_started;
}

static char *describe_run(const char *commit, const TiaRun *run, const char *log)
{
	if (tia_verify_has_passed(run))
		return g_strdup_printf("%.7s: %u test%s ran and passed", commit, run->ran,
				       tia_plural(run->ran));
	if (!run->failed->len)
		return g_strdup_printf("%.7s: pytest ended with status %d; see %s", commit,
				       run->status, log);
	return g_strdup_printf("%.7s: %u of %u test%s failed, first %s; see %s", commit,
			       run->failed->len, run->ran, tia_plural(run->ran),
			       (const char *)run->failed->pdata[0], log);
}

static gboolean test_head(TiaProject *project, const char *log, TiaAnnounceFunc announce,
			  GError **error)
{
	g_autofree char *commit = tia_repo_commit(project->repo, "HEAD", error);
	if (!commit)
		return FALSE;
	g_autofree char *status = state_file(project, "refresh.status");
	g_autofree char *unfinished = g_strdup_printf("%.7s: did not finish; see %s", commit, log);
	if (!g_file_set_contents(status, unfinished, -1, error))
		return FALSE;
	const TiaVerifyOptions options = {
		.commit = commit, .spares_work_tree = TRUE, .announce = announce};
	g_autoptr(TiaRun) run = tia_verify(project, &options, error);
	g_autofree char *result = run ? describe_run(commit, run, log) : NULL;
	return result && g_file_set_contents(status, result, -1, error);
}

gboolean tia_background_work(TiaProject *project, TiaAnnounceFunc announce, GError **error)
{
	g_autofree char *lock = state_file(project, "refresh.lock");
	g_autofree char *log = state_file(project, "refresh.log");
	/* The turn ends with the process. */
	if (tia_lock(lock, TRUE) < 0 || !freopen("/dev/null", "r", stdin) ||
	    !freopen(log, "w", stdout) || dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
		return tia_fail(error, "cannot start the job: %s", g_strerror(errno));
	if (nice(NICENESS) < 0)
		tia_notice("cannot lower the job's priority: %s", g_strerror(errno));
	return test_head(project, log, announce, error);
}

char *tia_background_describe(const TiaProject *project)
{
	g_autofree char *queue = queue_file(project);
	g_autofree char *lock = state_file(project, "refresh.lock");
	g_autofree char *log = state_file(project, "refresh.log");
	if (tia_lock_is_held(queue) || tia_lock_is_held(lock))
		return g_strdup_printf("running; see %s", log);
	g_autofree char *status = state_file(project, "refresh.status");
	char *result = NULL;
	g_file_get_contents(status, &result, NULL, NULL);
	return result;
}
