#include "query.h"

#include "base/strings.h"
#include "report/listing.h"
#include "report/summary.h"
#include "report/text.h"

#include <string.h>
#include <unistd.h>

static char *format;
static char *discover;
static gboolean staged;
static gboolean ends_in_nul;
static gboolean with_rest;

static const Syntax syntax = {
	.usage = "select [<options>] [<commit> | <a>..<b> | <a>...<b>] [-- <pytest argument>...]",
	.options =
		(const GOptionEntry[]){
			{"staged", 0, 0, G_OPTION_ARG_NONE, &staged,
			 "what the staged change can affect", NULL},
			{"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "text, list, args or json",
			 "<format>"},
			{"discover", 0, 0, G_OPTION_ARG_FILENAME, &discover,
			 "whose tests to select: pytest or asv", "<tool>"},
			{"null", 'z', 0, G_OPTION_ARG_NONE, &ends_in_nul, "end each item with NUL",
			 NULL},
			{"all", 0, 0, G_OPTION_ARG_NONE, &with_rest,
			 "list the skipped tests too, after the selected", NULL},
			G_OPTION_ENTRY_NULL,
		},
	.shared_options = query_options,
	.max_operands = 1,
	.passes_arguments = TRUE,
};

/* Only a path can hold such characters, since a test's name that does is left out. */
static char *quote_for_xargs(const char *argument)
{
	GString *quoted = g_string_new(NULL);
	for (const char *at = argument; *at; at++) {
		if (strchr(" '\"\\", *at))
			g_string_append_c(quoted, '\\');
		g_string_append_c(quoted, *at);
	}
	return g_string_free(quoted, FALSE);
}

static void print_item(const char *item)
{
	g_autofree char *escaped =
		ends_in_nul && !isatty(STDOUT_FILENO) ? NULL : tia_escape_controls(item);
	printf("%s%c", escaped ? escaped : item, ends_in_nul ? '\0' : '\n');
}

static void print_items(const TiaPlan *plan, const TiaRepo *repo)
{
	const TiaListOptions options = {
		.as_arguments = g_str_equal(format, "args"),
		.for_benchmarks = query_get()->inference.subject == TIA_SUBJECT_BENCHMARKS,
		.is_ordered = query_is_prioritized(),
		.with_rest = with_rest,
		.is_raw = ends_in_nul,
		.prefix = repo->prefix,
	};
	g_autoptr(GPtrArray) items = tia_report_items(plan, &options);
	gboolean is_quoted = options.as_arguments && !options.for_benchmarks && !ends_in_nul;
	for (guint i = 0; i < items->len; i++) {
		g_autofree char *quoted = is_quoted ? quote_for_xargs(items->pdata[i]) : NULL;
		print_item(quoted ? quoted : items->pdata[i]);
	}
}

static void print_plan(const TiaPlan *plan, const TiaRepo *repo)
{
	if (g_str_equal(format, "text")) {
		tia_report_summary(stdout, plan, "selected ", TRUE);
	} else if (g_str_equal(format, "json")) {
		g_autoptr(json_t) answer = tia_report_json(plan, with_rest);
		tia_print_json(stdout, answer, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
	} else {
		print_items(plan, repo);
	}
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	TiaQuery *query = query_get();
	query->range = arguments.operands[0];
	query->staged = staged;
	if (!format)
		format = g_strdup(ends_in_nul || with_rest || query_is_prioritized() ? "list"
										     : "text");
	if (!g_strv_contains(TIA_STRV("text", "list", "args", "json"), format))
		return usage_error(error, "unknown format '%s'\nhint: use text, list, args or json",
				   format);
	if (query->range && (staged || query->since))
		return usage_error(error, "a revision cannot go with --staged or --since");

	if (discover && !g_strv_contains(TIA_STRV("pytest", "asv"), discover))
		return usage_error(error, "cannot discover with '%s'\nhint: use pytest or asv",
				   discover);
	gboolean wants_benchmarks = g_strcmp0(discover, "asv") == 0;
	query->inferring = wants_benchmarks ? TIA_INFER_ALWAYS : TIA_INFER_FOR_EDITS;
	query->inference.subject = wants_benchmarks ? TIA_SUBJECT_BENCHMARKS : TIA_SUBJECT_SUITE;

	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autoptr(TiaSelection) selection =
		project ? query_answer(project, &arguments, error) : NULL;
	if (!selection)
		return TIA_EXIT_FATAL;
	print_plan(selection->plan, project->repo);
	return TIA_EXIT_OK;
}

const Command cmd_select = {"print the tests that a change can affect", run};
