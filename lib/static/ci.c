#include "static/ci.h"

#include "base/strings.h"
#include "git/git.h"
#include "static/tool-settings.h"

#include <fnmatch.h>

static const char *variable(const char *name)
{
	const char *value = g_getenv(name);
	return value && *value ? value : NULL;
}

static char *everything(char **why, const char *reason)
{
	*why = g_strdup(reason);
	return NULL;
}

static char *lacking(char **why, const char *base)
{
	*why = g_strdup_printf("this clone lacks the history back to %s", base);
	return NULL;
}

/* The CI names the base itself here, so no history is needed, and a shallow clone will do. */
static char *given_commit(const TiaRepo *repo, const char *id, char **why)
{
	char *commit = tia_repo_commit(repo, id, NULL);
	return commit ? commit : lacking(why, id);
}

static char *fork_point(const TiaRepo *repo, const char *branch, char **why)
{
	g_autofree char *ref = g_strconcat("refs/remotes/origin/", branch, NULL);
	char *commit = tia_git_text(repo->root, TIA_STRV("merge-base", ref, "HEAD"), NULL);
	return commit ? commit : lacking(why, branch);
}

gboolean tia_is_full_branch(const TiaRepo *repo, const char *branch)
{
	for (const char *const *pattern = tia_config_get_all(repo->config, "tia.fullbranch");
	     *pattern; pattern++)
		if (fnmatch(*pattern, branch, 0) == 0)
			return TRUE;
	return FALSE;
}

static char *base_of_branch(const TiaRepo *repo, const char *branch, const char *default_branch,
			    char **why)
{
	if (!branch || !default_branch)
		return everything(why, "the CI's variables name no base");
	if (g_str_equal(branch, default_branch))
		return everything(why, "this is the default branch");
	if (tia_is_full_branch(repo, branch))
		return everything(why, "tia.fullBranch names this branch");
	return fork_point(repo, default_branch, why);
}

char *tia_ci_base_of_gitlab(const TiaRepo *repo, char **why)
{
	if (g_strcmp0(variable("CI_PIPELINE_SOURCE"), "schedule") == 0)
		return everything(why, "this is a scheduled run");
	if (variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
		return given_commit(repo, variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"), why);
	if (variable("CI_COMMIT_TAG"))
		return everything(why, "this is a tag");
	return base_of_branch(repo, variable("CI_COMMIT_BRANCH"), variable("CI_DEFAULT_BRANCH"),
			      why);
}

char *tia_ci_base_of_github(const TiaRepo *repo, char **why)
{
	if (g_strcmp0(variable("GITHUB_EVENT_NAME"), "schedule") == 0)
		return everything(why, "this is a scheduled run");
	const char *file = variable("GITHUB_EVENT_PATH");
	json_auto_t *event = file ? json_load_file(file, JSON_ALLOW_NUL, NULL) : NULL;
	const char *queued_on = json_string_value(tia_json_at(event, "merge_group/base_sha"));
	if (queued_on)
		return given_commit(repo, queued_on, why);
	if (variable("GITHUB_BASE_REF"))
		return fork_point(repo, variable("GITHUB_BASE_REF"), why);
	if (g_strcmp0(variable("GITHUB_REF_TYPE"), "tag") == 0)
		return everything(why, "this is a tag");
	return base_of_branch(repo, variable("GITHUB_REF_NAME"),
			      json_string_value(tia_json_at(event, "repository/default_branch")),
			      why);
}
