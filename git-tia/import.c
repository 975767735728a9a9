#include "command.h"

#include "base/error.h"
#include "share/export-file.h"

#include <errno.h>

static const Syntax syntax = {.usage = "import [<file> | -]", .max_operands = 1};

static char *import_file(TiaProject *project, const char *path, GError **error)
{
	FILE *in = fopen(path, "rb");
	if (!in) {
		tia_fail(error, "cannot open '%s': %s", path, g_strerror(errno));
		return NULL;
	}
	g_autofree char *name = g_strdup_printf("'%s'", path);
	char *commit = tia_export_file_import(project, in, name, error);
	(void)fclose(in);
	return commit;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	if (!project)
		return TIA_EXIT_FATAL;
	const char *path = *arguments.operands;
	g_autofree char *commit =
		path && !g_str_equal(path, "-")
			? import_file(project, path, error)
			: tia_export_file_import(project, stdin, "the input", error);
	if (!commit)
		return TIA_EXIT_FATAL;
	tia_notice("imported the map of %.7s", commit);
	return TIA_EXIT_OK;
}

const Command cmd_import = {"read one map from a file or a pipe", run};
