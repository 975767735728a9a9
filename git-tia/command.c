#include "command.h"
#include "complete.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 26

void arguments_clear(Arguments *arguments)
{
	g_strfreev(arguments->operands);
}

int usage_error(GError **error, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_propagate_error(error, g_error_new_valist(TIA_ERROR, TIA_ERROR_USAGE, format, values));
	va_end(values);
	return TIA_EXIT_USAGE;
}

static void print_menu(FILE *out, const Menu *menu)
{
	fprintf(out, "usage: %s <command> [<options>]\n\n", menu->invocation);
	for (const NamedCommand *each = menu->commands; each->name; each++)
		fprintf(out, "    %-10s  %s\n", each->name, each->command->summary);
	fputs(menu->epilogue, out);
}

int dispatch(const Menu *menu, char **argv, GError **error)
{
	for (const NamedCommand *each = menu->commands; *argv && each->name; each++)
		if (g_str_equal(*argv, each->name))
			return each->command->run(argv, error);
	if (completion_is_wanted()) {
		if (!*argv)
			complete_commands(menu->commands);
		return TIA_EXIT_OK;
	}
	if (*argv && !g_str_equal(*argv, "-h") && !g_str_equal(*argv, "--help"))
		return usage_error(error, "'%s' is not a %s\nhint: '%s -h' lists them", *argv,
				   menu->noun, menu->invocation);
	print_menu(*argv ? stdout : stderr, menu);
	return *argv ? TIA_EXIT_OK : TIA_EXIT_USAGE;
}

static void print_option(const GOptionEntry *option)
{
	g_autoptr(GString) names = g_string_new("    ");
	if (option->short_name)
		g_string_append_printf(names, "-%c, ", option->short_name);
	g_string_append_printf(names, "--%s", option->long_name);
	if (option->arg_description)
		g_string_append_printf(names, " %s", option->arg_description);
	printf("%-*s  %s\n", HELP_COLUMN, names->str, option->description);
}

static void print_usage(const Syntax *syntax)
{
	g_autoptr(GPtrArray) options = syntax_options(syntax);
	printf("usage: git tia %s\n%s", syntax->usage, options->len ? "\n" : "");
	for (guint i = 0; i < options->len; i++)
		print_option(options->pdata[i]);
}

static gboolean reject(const Syntax *syntax, const char *complaint, GError **error)
{
	usage_error(error, "%c%s\nusage: git tia %s", g_ascii_tolower(*complaint), complaint + 1,
		    syntax->usage);
	return FALSE;
}

gboolean parse_arguments(const Syntax *syntax, char **argv, Arguments *arguments, GError **error)
{
	if (completion_is_wanted()) {
		complete_arguments(syntax);
		exit(TIA_EXIT_OK);
	}
	g_autoptr(GStrvBuilder) own = g_strv_builder_new();
	for (; *argv && !(syntax->passes_arguments && g_str_equal(*argv, "--")); argv++)
		g_strv_builder_add(own, *argv);
	arguments->passed = (const char *const *)argv + (*argv != NULL);
	g_auto(GStrv) words = g_strv_builder_end(own);

	gboolean wants_help = FALSE;
	const GOptionEntry common[] = {
		{"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, NULL, NULL},
		{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->operands, NULL,
		 NULL},
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_option_context_set_help_enabled(context, FALSE);
	g_option_context_add_main_entries(context, common, NULL);
	if (syntax->options)
		g_option_context_add_main_entries(context, syntax->options, NULL);
	if (syntax->shared_options)
		g_option_context_add_main_entries(context, syntax->shared_options, NULL);
	g_autoptr(GError) problem = NULL;
	if (!g_option_context_parse_strv(context, &words, &problem))
		return reject(syntax, problem->message, error);
	if (wants_help) {
		print_usage(syntax);
		exit(TIA_EXIT_OK);
	}

	if (!arguments->operands)
		arguments->operands = g_new0(char *, 1);
	guint count = g_strv_length(arguments->operands);
	if (count < syntax->min_operands)
		return reject(syntax, "an argument is missing", error);
	if (count <= syntax->max_operands)
		return TRUE;
	g_autofree char *complaint = g_strdup_printf("unexpected argument '%s'",
						     arguments->operands[syntax->max_operands]);
	return reject(syntax, complaint, error);
}
