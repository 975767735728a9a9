#include "command.h"
#include "output.h"

#include "share/export-file.h"

#include <unistd.h>

static char *revision;

static const Syntax syntax = {
	.usage = "export [--rev <rev>] [<file> | -]",
	.options =
		(const GOptionEntry[]){
			{"rev", 0, 0, G_OPTION_ARG_FILENAME, &revision,
			 "this commit's map, not the one that applies to HEAD", "<rev>"},
			G_OPTION_ENTRY_NULL,
		},
	.max_operands = 1,
};

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	const char *path = *arguments.operands ? *arguments.operands : "-";
	if (g_str_equal(path, "-") && isatty(STDOUT_FILENO))
		return usage_error(error, "a map is not text\nhint: name a file, or use a pipe");
	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autoptr(GBytes) exported =
		project ? tia_export_file_make(project, revision, error) : NULL;
	return exported && write_output(path, "wb", g_bytes_get_data(exported, NULL),
					g_bytes_get_size(exported), error)
		       ? TIA_EXIT_OK
		       : TIA_EXIT_FATAL;
}

const Command cmd_export = {"write one map to a file or a pipe", run};
