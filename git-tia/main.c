#include "command.h"
#include "complete.h"
#include "messages.h"

#include "base/error.h"
#include "base/installation.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define TIA_COMMAND(name) extern const Command cmd_##name;
#include "commands.def"
#undef TIA_COMMAND

static const NamedCommand commands[] = {
#define TIA_COMMAND(name) {#name, &cmd_##name},
#include "commands.def"
	{NULL, NULL},
};

static const Menu menu = {
	.invocation = "git tia",
	.noun = "command",
	.epilogue = "\n'git tia <command> -h' lists a command's options; 'git help tia' opens the "
		    "manual.\n",
	.commands = commands,
};

static int run(char **argv, GError **error)
{
	if (g_strcmp0(*argv, "--version") == 0) {
		puts("git tia " PACKAGE_VERSION);
		return TIA_EXIT_OK;
	}
	if (g_strcmp0(*argv, "--complete") == 0)
		completion_begin(++argv);
	return dispatch(&menu, argv, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
	setlocale(LC_CTYPE, "");
	tia_data_locate(argv[0]);
	show_messages();
	g_autoptr(GError) error = NULL;
	int status = run(argv + 1, &error);
	if (!error && (fflush(stdout) != 0 || ferror(stdout)))
		tia_fail(&error, "cannot write the output: %s", g_strerror(errno));
	if (!error)
		return status;
	gboolean is_usage = g_error_matches(error, TIA_ERROR, TIA_ERROR_USAGE);
	print_error(is_usage ? "error: " : "fatal: ", error->message);
	return is_usage ? TIA_EXIT_USAGE : TIA_EXIT_FATAL;
}
