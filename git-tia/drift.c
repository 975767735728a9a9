#include "command.h"

#include "base/error.h"
#include "base/strings.h"
#include "drift/capture.h"
#include "drift/check.h"
#include "drift/report.h"
#include "drift/settings.h"

#define RECORD_USAGE "drift record [--package <name>]... [--subdir <dir>] [-- <pytest-args>]"
#define CHECK_USAGE "drift check [--all] [--json] [<options>] [<rev> [<other-rev>]]"

static void print_captured(const TiaDriftCaptured *captured)
{
	printf("recorded %u input%s of %u function%s\n", captured->inputs,
	       tia_plural(captured->inputs), captured->functions, tia_plural(captured->functions));
	if (captured->dropped)
		tia_notice("left out %u input%s that a replay could not rebuild or finish",
			   captured->dropped, tia_plural(captured->dropped));
	if (captured->uncovered)
		tia_notice("%u function%s ran with no input that could be kept",
			   captured->uncovered, tia_plural(captured->uncovered));
}

static int record(char **argv, GError **error)
{
	g_auto(GStrv) packages = NULL;
	g_autofree char *typed_subdir = NULL;
	gboolean is_unconfined = FALSE;
	g_autofree char *cap = NULL;
	g_autofree char *timeout = NULL;
	g_autofree char *jobs = NULL;
	const GOptionEntry entries[] = {
		{"package", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &packages,
		 "record only this package or module", "<name>"},
		{"subdir", 0, 0, G_OPTION_ARG_FILENAME, &typed_subdir,
		 "record only the code below this directory", "<dir>"},
		{"cap", 0, 0, G_OPTION_ARG_FILENAME, &cap, "keep at most n inputs of a function",
		 "<n>"},
		{"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout,
		 "leave out an input whose replay takes longer", "<seconds>"},
		{"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &jobs, "replay in n processes", "<n>"},
		{"unconfined", 0, 0, G_OPTION_ARG_NONE, &is_unconfined,
		 "let replayed code reach real files and servers", NULL},
		G_OPTION_ENTRY_NULL,
	};
	const Syntax syntax = {.usage = RECORD_USAGE, .options = entries, .passes_arguments = TRUE};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autofree char *subdir =
		project ? tia_drift_subdir(project->repo, typed_subdir, error) : NULL;
	if (!subdir)
		return TIA_EXIT_FATAL;

	TiaDriftCaptureOptions options = {
		.scope = {(const char *const *)packages, subdir},
		.pytest_arguments = arguments.passed,
		.is_unconfined = is_unconfined,
	};
	const TiaDriftTyped typed = {.cap = cap, .timeout = timeout, .jobs = jobs};
	TiaDriftCaptured captured;
	if (!tia_drift_configure_capture(project, &typed, &options, error) ||
	    !tia_drift_capture(project, &options, &captured, error))
		return TIA_EXIT_FATAL;
	print_captured(&captured);
	return captured.test_status;
}

static int check(char **argv, GError **error)
{
	TiaDriftCheckOptions options = {0};
	gboolean wants_json = FALSE;
	g_autofree char *relative = NULL;
	g_autofree char *absolute = NULL;
	g_autofree char *timeout = NULL;
	g_autofree char *jobs = NULL;
	const GOptionEntry entries[] = {
		{"all", 'a', 0, G_OPTION_ARG_NONE, &options.replays_all,
		 "also replay the inputs that reach no change", NULL},
		{"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "print the report as JSON", NULL},
		{"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &relative,
		 "let floats differ by this share", "<x>"},
		{"abs-tolerance", 0, 0, G_OPTION_ARG_FILENAME, &absolute,
		 "let floats differ by this much", "<x>"},
		{"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout, "the time limit of one call",
		 "<seconds>"},
		{"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &jobs, "replay in n processes", "<n>"},
		{"unconfined", 0, 0, G_OPTION_ARG_NONE, &options.is_unconfined,
		 "let replayed code reach real files and servers", NULL},
		G_OPTION_ENTRY_NULL,
	};
	const Syntax syntax = {.usage = CHECK_USAGE, .options = entries, .max_operands = 2};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	options.before = *arguments.operands ? arguments.operands[0] : "HEAD";
	options.after = *arguments.operands ? arguments.operands[1] : NULL;
	g_autoptr(TiaProject) project = tia_project_open(error);
	const TiaDriftTyped typed = {
		.timeout = timeout, .jobs = jobs, .tolerance = relative, .abs_tolerance = absolute};
	if (!project || !tia_drift_configure_check(project, &typed, &options, error))
		return TIA_EXIT_FATAL;

	g_autoptr(json_t) report = tia_drift_check(project, &options, error);
	if (!report)
		return TIA_EXIT_FATAL;
	if (wants_json) {
		json_dumpf(report, stdout, JSON_INDENT(2));
		putchar('\n');
	} else {
		tia_drift_report_text(stdout, report);
	}
	return json_is_true(json_object_get(report, "drift")) ? TIA_EXIT_GATE : TIA_EXIT_OK;
}

static int run(char **argv, GError **error)
{
	static const Syntax syntax = {.usage = RECORD_USAGE "\n   or: git tia " CHECK_USAGE,
				      .min_operands = 1};
	if (g_strcmp0(argv[1], "record") == 0)
		return record(argv + 1, error);
	if (g_strcmp0(argv[1], "check") == 0)
		return check(argv + 1, error);
	/* Nothing fits this syntax, so that is -h or a complaint. */
	g_auto(Arguments) arguments = {0};
	parse_arguments(&syntax, argv, &arguments, error);
	return TIA_EXIT_USAGE;
}

const Command cmd_drift = {"show that a refactor changed nothing, by replaying real calls", run};
