#include "run/hook-pre-push.h"

#include "base/error.h"
#include "base/strings.h"
#include "share/remote.h"

#include <unistd.h>

/* pre-commit keeps the hook's input to itself, and describes one ref in variables. */
static char *input_from_pre_commit(void)
{
	const char *from = g_getenv("PRE_COMMIT_FROM_REF");
	const char *to = g_getenv("PRE_COMMIT_TO_REF");
	const char *local = g_getenv("PRE_COMMIT_LOCAL_BRANCH");
	const char *remote = g_getenv("PRE_COMMIT_REMOTE_BRANCH");
	if (!g_getenv("PRE_COMMIT"))
		return NULL;
	return g_strjoin(" ", "-",
			 to	 ? to
			 : local ? local
				 : "HEAD",
			 remote ? remote : "refs/HEAD", from ? from : "0", NULL);
}

static char *read_input(GError **error)
{
	g_autoptr(GIOChannel) channel = g_io_channel_unix_new(STDIN_FILENO);
	g_io_channel_set_encoding(channel, NULL, NULL);
	char *input = NULL;
	gsize length;
	g_io_channel_read_to_end(channel, &input, &length, error);
	return input;
}

static gboolean passes_tests(TiaProject *project, const TiaPushedTip *tip,
			     const TiaPushListener *listener, GError **error)
{
	const TiaVerifyOptions options = {.commit = tip->commit,
					  .branches = (const char *const *)tip->branches->pdata,
					  .announce = listener->announce};
	g_autoptr(TiaRun) run = tia_verify(project, &options, error);
	if (run && !tia_verify_has_passed(run))
		listener->report_failure(project->repo, tip, run);
	return run && tia_verify_has_passed(run);
}

static gboolean passes_command(const TiaRepo *repo, const char *const *argv, GError **error)
{
	int status;
	if (!g_spawn_sync(repo->root, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
			  NULL, &status, error))
		return FALSE;
	g_autofree char *command = g_strjoinv(" ", (char **)argv);
	if (status)
		tia_notice("push blocked: '%s' failed", command);
	return !status;
}

static gboolean passes_coverage(const TiaPush *push, const TiaPushedTip *tip, GError **error)
{
	const char *threshold = tia_config_get(push->repo->config, "tia.coverage.failunder", NULL);
	g_autofree char *range = threshold ? tia_push_range(push, tip) : NULL;
	return !range || passes_command(push->repo,
					TIA_STRV("git", "tia", "coverage", "check", range,
						 "--fail-under", threshold),
					error);
}

static gboolean passes_drift(const TiaPush *push, GError **error)
{
	gboolean is_wanted;
	if (!tia_config_get_bool(push->repo->config, "tia.drift.onpush", &is_wanted, error))
		return FALSE;
	if (!is_wanted || !push->tips->len)
		return TRUE;
	g_auto(GStrv) commits = tia_push_refactorings(push, error);
	for (char **commit = commits; commits && *commit; commit++) {
		g_autofree char *parent = g_strconcat(*commit, "^", NULL);
		if (!passes_command(push->repo,
				    TIA_STRV("git", "tia", "drift", "check", parent, *commit),
				    error))
			return FALSE;
	}
	return commits != NULL;
}

static gboolean send_notes(TiaProject *project, const TiaPush *push, GError **error)
{
	gboolean is_wanted;
	if (!tia_config_get_bool(project->repo->config, "tia.autopush", &is_wanted, error))
		return FALSE;
	/* Moving a ref that the outer push is about to move would make that fail. */
	if (!is_wanted || push->carries_notes || tia_push_is_dry())
		return TRUE;
	const char *remote = tia_config_get(project->repo->config, "tia.remote", push->remote);
	guint moved;
	g_autoptr(GError) problem = NULL;
	if (!tia_remote_push(project, remote ? remote : tia_remote_default(project), &moved,
			     &problem))
		tia_notice("%s", problem->message);
	return TRUE;
}

gboolean tia_pre_push(TiaProject *project, const char *remote, const TiaPushListener *listener,
		      GError **error)
{
	g_autofree char *input = remote ? NULL : input_from_pre_commit();
	if (!input && !(input = read_input(error)))
		return FALSE;
	g_autoptr(TiaPush) push = tia_push_parse(
		project->repo, remote ? remote : g_getenv("PRE_COMMIT_REMOTE_NAME"), input, error);
	if (!push)
		return FALSE;
	for (guint i = 0; i < push->tips->len; i++)
		if (!passes_tests(project, push->tips->pdata[i], listener, error) ||
		    !passes_coverage(push, push->tips->pdata[i], error))
			return FALSE;
	return passes_drift(push, error) && send_notes(project, push, error);
}
