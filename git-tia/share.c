/* push and fetch. */

#include "command.h"

#include "base/error.h"
#include "base/strings.h"
#include "share/remote.h"

static gboolean is_quiet;

static const GOptionEntry options[] = {
	{"quiet", 'q', 0, G_OPTION_ARG_NONE, &is_quiet, "report only errors", NULL},
	G_OPTION_ENTRY_NULL,
};

typedef gboolean (*Exchange)(TiaProject *project, const char *remote, guint *count, GError **error);

static gboolean run_exchange(const char *usage, Exchange exchange, char **argv, guint *count,
			     GError **error)
{
	const Syntax syntax = {.usage = usage, .options = options, .max_operands = 1};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return FALSE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	return project &&
	       exchange(project,
			*arguments.operands ? *arguments.operands : tia_remote_default(project),
			count, error);
}

static int push(char **argv, GError **error)
{
	guint moved;
	if (!run_exchange("push [-q] [<remote>]", tia_remote_push, argv, &moved, error))
		return TIA_EXIT_FATAL;
	if (!is_quiet)
		tia_notice(moved ? "pushed the notes" : "no note to push that the remote lacks");
	return TIA_EXIT_OK;
}

static int fetch(char **argv, GError **error)
{
	guint changed;
	if (!run_exchange("fetch [-q] [<remote>]", tia_remote_fetch, argv, &changed, error))
		return TIA_EXIT_FATAL;
	if (!is_quiet)
		tia_notice("fetched %u new or updated note%s", changed, tia_plural(changed));
	return TIA_EXIT_OK;
}

const Command cmd_push = {"send maps and coverage to a remote", push};
const Command cmd_fetch = {"get maps and coverage from a remote", fetch};
