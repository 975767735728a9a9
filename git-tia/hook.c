#include "gate.h"

#include "base/error.h"
#include "git/git.h"
#include "run/hook-background.h"
#include "run/hook-install.h"
#include "run/hook-verify.h"
#include "store/remote.h"

static gboolean needs_enabling;

static const Syntax syntax = {
	.usage = "hook [--if-enabled] (post-commit | pre-push [<remote> [<url>]] | refresh)",
	.options =
		(const GOptionEntry[]){
			{"if-enabled", 0, 0, G_OPTION_ARG_NONE, &needs_enabling,
			 "do nothing unless tia.hooks is true", NULL},
			G_OPTION_ENTRY_NULL,
		},
	.min_operands = 1,
	.max_operands = 3,
};

static gboolean is_rebasing(const TiaRepo *repo)
{
	for (const char *const *name = TIA_STRV("rebase-merge", "rebase-apply"); *name; name++) {
		g_autofree char *path = g_build_filename(repo->git_dir, *name, NULL);
		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			return TRUE;
	}
	return FALSE;
}

static gboolean refresh(TiaProject *project, GError **error)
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

/* Returns NULL with no error if the hook has nothing to do. */
static TiaProject *open_for(const char *hook, GError **error)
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

static int post_commit(void)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(TiaProject) project = open_for("post-commit", &problem);
	if (project)
		refresh(project, &problem);
	if (problem)
		tia_notice("the commit is made, but has no map: %s", problem->message);
	return TIA_EXIT_OK;
}

static gboolean is_bare(void)
{
	g_autofree char *answer =
		tia_git_text(".", TIA_STRV("rev-parse", "--is-bare-repository"), NULL);
	return g_strcmp0(answer, "true") == 0;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	const char *hook = arguments.operands[0];
	if (g_str_equal(hook, "post-commit"))
		return post_commit();
	if (!g_strv_contains(TIA_STRV("pre-push", "refresh"), hook))
		return usage_error(error, "there is no hook '%s'\nusage: git tia %s", hook,
				   syntax.usage);
	g_autoptr(TiaProject) project = open_for(hook, error);
	if (!project) {
		/* A directory of hooks that all repositories share serves mirrors too. */
		if (*error && needs_enabling && is_bare())
			g_clear_error(error);
		return TIA_EXIT_OK;
	}
	if (g_str_equal(hook, "pre-push"))
		return gate_push(project, arguments.operands[1], error);
	return tia_background_work(project, error) ? TIA_EXIT_OK : TIA_EXIT_FATAL;
}

const Command cmd_hook = {"do the work of a git hook", run};
