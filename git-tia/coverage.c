#include "command.h"

#include "base/strings.h"
#include "coverage/ingest.h"
#include "coverage/notes.h"
#include "coverage/reader.h"
#include "coverage/seal.h"
#include "coverage/traced.h"
#include "report/coverage.h"
#include "report/publish.h"

#include <string.h>

#define TREND_POINTS 10
#define HOTSPOTS_SHOWN 20

#define TEXT_OPTION(name, variable, help, value)                                                   \
	{                                                                                          \
		name, 0, 0, G_OPTION_ARG_FILENAME, &(variable), help, value                        \
	}

/* A value that was not given is fine. */
static gboolean check_choice(const char *option, const char *value, const char *const *choices,
			     GError **error)
{
	if (!value || g_strv_contains(choices, value))
		return TRUE;
	g_autofree char *allowed = g_strjoinv(", ", (char **)choices);
	usage_error(error, "bad value '%s' for --%s\nhint: use one of: %s", value, option, allowed);
	return FALSE;
}

/* JSON is for programs, and text for the user, unless it goes to the log of a CI job. */
static gboolean is_published(const char *format)
{
	return !format || g_str_equal(format, "text") ? tia_review_is_in_ci()
						      : !g_str_equal(format, "json");
}

static int run_add(char **argv, GError **error)
{
	g_autofree char *format = NULL;
	g_autofree char *revision = NULL;
	gboolean replaces = FALSE;
	gboolean is_quiet = FALSE;
	const GOptionEntry options[] = {
		TEXT_OPTION("format", format,
			    "lcov, cobertura, clover, jacoco, go, json or coveragepy", "<name>"),
		TEXT_OPTION("rev", revision,
			    "the commit that was measured, in place of the work tree", "<commit>"),
		{"replace", 0, 0, G_OPTION_ARG_NONE, &replaces, "drop what the commit's note holds",
		 NULL},
		{"quiet", 'q', 0, G_OPTION_ARG_NONE, &is_quiet, "print no summary", NULL},
		G_OPTION_ENTRY_NULL,
	};
	const Syntax syntax = {.usage = "coverage add [<options>] [<file>...]",
			       .options = options,
			       .max_operands = G_MAXUINT};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error) ||
	    !check_choice("format", format, tia_report_formats, error))
		return TIA_EXIT_USAGE;

	g_autoptr(TiaProject) project = tia_project_open(error);
	const TiaIngest ingest = {(const char *const *)arguments.operands, format, revision,
				  replaces};
	g_autoptr(TiaCoverage) coverage =
		project ? tia_coverage_ingest(project, &ingest, error) : NULL;
	if (!coverage)
		return TIA_EXIT_FATAL;
	if (!is_quiet && is_published(NULL))
		tia_coverage_seal(coverage, project, NULL);
	if (!is_quiet)
		tia_print_coverage(stdout, coverage);
	return TIA_EXIT_OK;
}

static int run_status(char **argv, GError **error)
{
	g_autofree char *format = NULL;
	TiaCoverageStatus status = {0};
	const GOptionEntry options[] = {
		{"verbose", 'v', 0, G_OPTION_ARG_NONE, &status.lists_files, "list every file",
		 NULL},
		TEXT_OPTION("format", format, "text or json", "<name>"),
		G_OPTION_ENTRY_NULL,
	};
	const Syntax syntax = {.usage = "coverage status [<options>] [<commit>]",
			       .options = options,
			       .max_operands = 1};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error) ||
	    !check_choice("format", format, TIA_STRV("text", "json"), error))
		return TIA_EXIT_USAGE;

	g_autoptr(TiaProject) project = tia_project_open(error);
	const char *revision = *arguments.operands ? *arguments.operands : "HEAD";
	g_autofree char *commit = project ? tia_repo_commit(project->repo, revision, error) : NULL;
	if (!commit)
		return TIA_EXIT_FATAL;
	g_autoptr(TiaCoverage) coverage = tia_coverage_best(project, commit);
	g_autoptr(GArray) trend = tia_coverage_trend(project, commit, TREND_POINTS);
	if (coverage && is_published(format))
		tia_coverage_seal(coverage, project, NULL);
	status.coverage = coverage;
	status.trend = trend;
	if (g_strcmp0(format, "json") == 0)
		tia_print_coverage_json(stdout, tia_coverage_status_json(&status));
	else
		tia_print_coverage_status(stdout, &status);
	return TIA_EXIT_OK;
}

static int conclude(const TiaGate *gate, const char *format, GError **error)
{
	if (g_strcmp0(format, "json") == 0)
		tia_print_coverage_json(stdout, tia_gate_json(gate));
	else if (g_strcmp0(format, "markdown") == 0)
		tia_print_gate_markdown(stdout, gate);
	else if (g_strcmp0(format, "github") == 0)
		tia_print_gate_github(stdout, gate);
	else
		tia_print_gate(stdout, gate);
	if (!tia_gate_check_current(gate, error))
		return TIA_EXIT_FATAL;
	return tia_gate_passes(gate) ? TIA_EXIT_OK : TIA_EXIT_GATE;
}

static int run_check(char **argv, GError **error)
{
	g_auto(GStrv) reports = NULL;
	g_autofree char *report_format = NULL;
	g_autofree char *threshold = NULL;
	g_autofree char *since = NULL;
	g_autofree char *format = NULL;
	const GOptionEntry options[] = {
		TEXT_OPTION("fail-under", threshold, "exit with 1 below this patch coverage",
			    "<percent>"),
		{"report", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reports,
		 "judge by this report; may be repeated", "<file>"},
		TEXT_OPTION("report-format", report_format, "the format of the reports", "<name>"),
		TEXT_OPTION("since", since, "judge the work tree from where it forked off this",
			    "<commit>"),
		TEXT_OPTION("format", format, "text, json, markdown or github", "<name>"),
		G_OPTION_ENTRY_NULL,
	};
	const Syntax syntax = {.usage = "coverage check [<options>] [<range>]",
			       .options = options,
			       .max_operands = 1};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error) ||
	    !check_choice("format", format, TIA_STRV("text", "json", "markdown", "github"),
			  error) ||
	    !check_choice("report-format", report_format, tia_report_formats, error))
		return TIA_EXIT_USAGE;

	g_autoptr(TiaProject) project = tia_project_open(error);
	const TiaTopic topic = {.range = *arguments.operands,
				.since = since,
				.reports = (const char *const *)reports};
	g_autoptr(TiaReview) review =
		project ? tia_review_gate(project, &topic, report_format, threshold, error) : NULL;
	if (review && is_published(format))
		tia_review_publish(review, NULL, project);
	return review ? conclude(review->gate, format, error) : TIA_EXIT_FATAL;
}

static int run_hotspots(char **argv, GError **error)
{
	g_auto(GStrv) reports = NULL;
	g_autofree char *format = NULL;
	g_autofree char *days = NULL;
	int limit = HOTSPOTS_SHOWN;
	const GOptionEntry options[] = {
		TEXT_OPTION("days", days, "how much history counts as recent", "<n>"),
		{"limit", 'n', 0, G_OPTION_ARG_INT, &limit,
		 "the length of each list; 0 for no limit", "<n>"},
		{"report", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reports,
		 "go by this report; may be repeated", "<file>"},
		TEXT_OPTION("format", format, "text or json", "<name>"),
		G_OPTION_ENTRY_NULL,
	};
	const Syntax syntax = {.usage = "coverage hotspots [<options>]", .options = options};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error) ||
	    !check_choice("format", format, TIA_STRV("text", "json"), error))
		return TIA_EXIT_USAGE;
	if (limit < 0)
		return usage_error(error, "--limit cannot be negative");

	g_autoptr(TiaProject) project = tia_project_open(error);
	const TiaTopic topic = {.since = "HEAD", .reports = (const char *const *)reports};
	g_autoptr(TiaReview) review =
		project ? tia_review_begin(project, &topic, NULL, error) : NULL;
	g_autoptr(TiaHotspots) hotspots =
		review ? tia_hotspots_new(project, review, days, error) : NULL;
	if (!hotspots)
		return TIA_EXIT_FATAL;
	if (is_published(format))
		tia_review_publish(review, hotspots, project);
	guint shown = limit ? (guint)limit : G_MAXUINT;
	if (g_strcmp0(format, "json") == 0)
		tia_print_coverage_json(stdout, tia_hotspots_json(hotspots, shown));
	else
		tia_print_hotspots(stdout, hotspots, shown);
	return TIA_EXIT_OK;
}

static const NamedCommand actions[] = {
	{"add", &(const Command){"store reports as the coverage of the commit", run_add}},
	{"status", &(const Command){"show the stored coverage and its trend", run_status}},
	{"check", &(const Command){"judge the coverage of changed lines", run_check}},
	{"hotspots", &(const Command){"list busy, much used files that lack tests", run_hotspots}},
	{NULL, NULL},
};

static int run(char **argv, GError **error)
{
	static const Menu menu = {"git tia coverage", "coverage command", "", actions};
	return dispatch(&menu, argv + 1, error);
}

const Command cmd_coverage = {"store coverage reports, gate patches, find untested hotspots", run};
