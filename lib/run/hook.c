#include "run/hook.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/git.h"
#include "run/hook-background.h"
#include "run/hook-install.h"
#include "share/remote.h"

static gboolean is_rebasing(const TiaRepo *repo)
{
	for (const char *const *name = TIA_STRV("rebase-merge", "rebase-apply"); *name; name++) {
		g_autofree char *path = g_build_filename(repo->git_dir, *name, NULL);
		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			return TRUE;
	}
	return FALSE;
}

/* The kept hook may be one that a push must not go without, such as that of Git LFS. */
static gboolean check_kept(const TiaRepo *repo, const char *hook, GError **error)
{
	gboolean has_run = g_getenv("GIT_TIA_HOOK") != NULL;
	g_unsetenv("GIT_TIA_HOOK");
	g_autoptr(GError) problem = NULL;
	if (has_run || g_str_equal(hook, "refresh") || tia_hooks_check_kept(repo, hook, &problem))
		return TRUE;
	if (g_str_equal(hook, "post-commit")) {
		tia_notice("%s", problem->message);
		return TRUE;
	}
	g_propagate_error(error, g_steal_pointer(&problem));
	return FALSE;
}

static gboolean is_bare(void)
{
	g_autofree char *answer =
		tia_git_text(".", TIA_STRV("rev-parse", "--is-bare-repository"), NULL);
	return g_strcmp0(answer, "true") == 0;
}

static TiaProject *open_for(const char *hook, gboolean needs_enabling, GError **error)
{
	g_autoptr(TiaRepo) repo = tia_repo_open(error);
	gboolean is_enabled = TRUE;
	if (!repo || !check_kept(repo, hook, error) ||
	    (needs_enabling && !tia_config_get_bool(repo->config, "tia.hooks", &is_enabled, error)))
		return NULL;
	if (!is_enabled || (g_str_equal(hook, "post-commit") && is_rebasing(repo)))
		return NULL;
	TiaProject *project = tia_project_new(g_steal_pointer(&repo), error);
	if (project)
		tia_remote_absorb(project);
	return project;
}

TiaProject *tia_hook_open(const char *hook, gboolean needs_enabling, GError **error)
{
	g_autoptr(GError) problem = NULL;
	TiaProject *project = open_for(hook, needs_enabling, &problem);
	/* A directory of hooks that all repositories share serves mirrors too. */
	if (problem && (g_str_equal(hook, "post-commit") || !needs_enabling || !is_bare()))
		g_propagate_error(error, g_steal_pointer(&problem));
	return project;
}

gboolean tia_post_commit(TiaProject *project, GError **error)
{
	const char *mode = tia_config_get_choice(project->repo->config, "tia.refresh",
						 TIA_STRV("note", "background", "off"), error);
	if (!mode || g_str_equal(mode, "off"))
		return mode != NULL;
	g_autofree char *commit = tia_repo_commit(project->repo, "HEAD", error);
	gboolean has_pending;
	if (!commit || !tia_refresh_note(project, commit, &has_pending, error))
		return FALSE;
	return !has_pending || !g_str_equal(mode, "background") ||
	       tia_background_start(project, error);
}
