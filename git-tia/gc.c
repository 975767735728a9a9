#include "command.h"

#include "base/error.h"
#include "base/strings.h"
#include "share/prune.h"

static char *keep;
static gboolean is_dry;

static const Syntax syntax = {
	.usage = "gc [-n] [--keep <n>]",
	.options =
		(const GOptionEntry[]){
			{"keep", 0, 0, G_OPTION_ARG_FILENAME, &keep,
			 "notes to keep for each profile (tia.keep, or " TIA_DEFAULT_KEEP ")",
			 "<n>"},
			{"dry-run", 'n', 0, G_OPTION_ARG_NONE, &is_dry, "only say what would go",
			 NULL},
			G_OPTION_ENTRY_NULL,
		},
};

static int collect(TiaProject *project, GError **error)
{
	guint count;
	TiaPruned pruned;
	if (!tia_prune_limit(project, keep, &count, error) ||
	    !tia_prune_notes(project, count, is_dry, &pruned, error))
		return TIA_EXIT_FATAL;
	if (!is_dry)
		tia_prune_database(project);
	tia_notice(is_dry ? "would drop %u note%s and keep %u" : "dropped %u note%s and kept %u",
		   pruned.dropped, tia_plural(pruned.dropped), pruned.kept);
	return TIA_EXIT_OK;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	return project ? collect(project, error) : TIA_EXIT_FATAL;
}

const Command cmd_gc = {"drop old notes and local state", run};
