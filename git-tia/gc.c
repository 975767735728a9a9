#include "command.h"

#include "base/error.h"
#include "report/text.h"
#include "store/prune.h"

#define DEFAULT_KEEP "100"

static char *keep;
static gboolean is_dry;

static const Syntax syntax = {
	.usage = "gc [-n] [--keep <n>]",
	.options =
		(const GOptionEntry[]){
			{"keep", 0, 0, G_OPTION_ARG_FILENAME, &keep,
			 "notes to keep for each profile (tia.keep, or " DEFAULT_KEEP ")", "<n>"},
			{"dry-run", 'n', 0, G_OPTION_ARG_NONE, &is_dry, "only say what would go",
			 NULL},
			G_OPTION_ENTRY_NULL,
		},
};

static int collect(TiaProject *project, GError **error)
{
	const char *text =
		keep ? keep : tia_config_get(project->repo->config, "tia.keep", DEFAULT_KEEP);
	guint64 count;
	if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT, &count, NULL)) {
		g_set_error(error, TIA_ERROR, keep ? TIA_ERROR_USAGE : TIA_ERROR_FAILED,
			    "bad value '%s' for %s\nhint: use a whole number from 1 up", text,
			    keep ? "--keep" : "tia.keep");
		return TIA_EXIT_FATAL;
	}
	TiaPruned pruned;
	if (!tia_prune_notes(project, count, is_dry, &pruned, error))
		return TIA_EXIT_FATAL;
	if (!is_dry)
		tia_prune_state(project);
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
