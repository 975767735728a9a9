#include "command.h"

#include "repo/error.h"
#include "report/text.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define TIA_COMMAND(name) extern const Command cmd_##name;
#include "commands.def"
#undef TIA_COMMAND

static const struct {
	const char *name;
	const Command *command;
} commands[] = {
#define TIA_COMMAND(name) {#name, &cmd_##name},
#include "commands.def"
};

static void print_usage(FILE *out)
{
	fputs("usage: git tia <command> [<options>]\n\n", out);
	for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "    %-10s  %s\n", commands[i].name, commands[i].command->summary);
	fputs("\n'git tia <command> -h' lists a command's options; 'git help tia' opens the "
	      "manual.\n",
	      out);
}

static void complain(const char *prefix, const char *message)
{
	g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
	fflush(stdout);
	for (char **line = lines; *line; line++)
		tia_print_line(stderr, "%s%s", line == lines ? prefix : "", *line);
}

static void print_notice(const char *message)
{
	complain("tia: ", message);
}

static int dispatch(char **argv, GError **error)
{
	if (!*argv || g_str_equal(*argv, "-h") || g_str_equal(*argv, "--help")) {
		print_usage(*argv ? stdout : stderr);
		return *argv ? TIA_EXIT_OK : TIA_EXIT_USAGE;
	}
	if (g_str_equal(*argv, "--version")) {
		puts("git tia " PACKAGE_VERSION);
		return TIA_EXIT_OK;
	}
	for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
		if (g_str_equal(*argv, commands[i].name))
			return commands[i].command->run(argv, error);
	return usage_error(error, "'%s' is not a command\nhint: 'git tia -h' lists them", *argv);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
	setlocale(LC_CTYPE, "");
	tia_set_notice_handler(print_notice);
	g_autoptr(GError) error = NULL;
	int status = dispatch(argv + 1, &error);
	if (!error && (fflush(stdout) != 0 || ferror(stdout)))
		tia_fail(&error, "cannot write the output: %s", g_strerror(errno));
	if (!error)
		return status;
	gboolean is_usage = g_error_matches(error, TIA_ERROR, TIA_ERROR_USAGE);
	complain(is_usage ? "error: " : "fatal: ", error->message);
	return is_usage ? TIA_EXIT_USAGE : TIA_EXIT_FATAL;
}
