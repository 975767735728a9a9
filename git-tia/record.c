#include "batch.h"
#include "command.h"

#include "base/error.h"
#include "base/strings.h"
#include "report/text.h"
#include "run/record.h"

#define UNSTABLE_SHOWN 10

static char *revision;
static char *shard_text;
static char **variables;
static gboolean reverse_check;

static const Syntax syntax = {
	.usage = "record [<options>] [-- <pytest argument>...]",
	.options =
		(const GOptionEntry[]){
			{"rev", 0, 0, G_OPTION_ARG_FILENAME, &revision,
			 "record this commit, in a temporary checkout", "<rev>"},
			SHARD_OPTION(&shard_text),
			{"env-var", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &variables,
			 "all tests depend on this variable", "<name>"},
			{"reverse-check", 0, 0, G_OPTION_ARG_NONE, &reverse_check,
			 "run again in reverse, to find tests that depend on order", NULL},
			G_OPTION_ENTRY_NULL,
		},
	.passes_arguments = TRUE,
};

static void print_unstable(const GPtrArray *ids)
{
	tia_notice("%u unstable test%s%s", ids->len, tia_plural(ids->len),
		   ids->len ? ", always selected from now on" : "");
	for (guint i = 0; i < MIN(ids->len, UNSTABLE_SHOWN); i++)
		tia_print_line(stderr, "  %s", (const char *)ids->pdata[i]);
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaShard) shard = NULL;
	if (shard_text && !(shard = tia_shard_parse(shard_text, error)))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	const TiaRecordOptions options = {revision, arguments.passed,
					  (const char *const *)variables, shard,
					  reverse_check ? print_unstable : NULL};
	int status;
	return project && tia_record(project, &options, &status, error) ? status : TIA_EXIT_FATAL;
}

const Command cmd_record = {"run the whole suite, and store what each test depends on", run};
