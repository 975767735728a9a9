/* install and uninstall. */

#include "command.h"

#include "base/error.h"
#include "run/hook-install.h"
#include "share/remote.h"

static char *followed;

static const Syntax install_syntax = {
	.usage = "install [--fetch <remote>]",
	.options =
		(const GOptionEntry[]){
			{"fetch", 0, 0, G_OPTION_ARG_FILENAME, &followed,
			 "get maps with every 'git fetch' from this remote", "<remote>"},
			G_OPTION_ENTRY_NULL,
		},
};

static const Syntax uninstall_syntax = {.usage = "uninstall"};

static int install(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&install_syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autofree char *dir = project ? tia_hooks_dir(project->repo, error) : NULL;
	if (!dir || (followed && !tia_remote_follow(project, followed, error)) ||
	    !tia_hooks_install(project->repo, dir, error))
		return TIA_EXIT_FATAL;
	tia_notice("post-commit and pre-push are installed in %s", dir);
	if (followed)
		tia_notice("'git fetch %s' now brings maps too", followed);
	return TIA_EXIT_OK;
}

static int uninstall(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&uninstall_syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	/* A bad setting must not keep anyone from getting rid of the hooks. */
	g_autoptr(TiaRepo) repo = tia_repo_open(error);
	g_autofree char *dir = repo ? tia_hooks_dir(repo, error) : NULL;
	guint removed = 0;
	if (!dir || !tia_hooks_uninstall(repo, dir, &removed, error))
		return TIA_EXIT_FATAL;
	tia_remote_unfollow(repo);
	tia_notice(removed ? "the hooks are removed from %s" : "git tia has no hook in %s", dir);
	return TIA_EXIT_OK;
}

const Command cmd_install = {"install the post-commit and pre-push hooks", install};
const Command cmd_uninstall = {"remove them again", uninstall};
