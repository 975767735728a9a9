#include "command.h"

#include "base/error.h"
#include "drift/capture.h"
#include "drift/check.h"
#include "drift/report.h"
#include "git/git.h"
#include "report/text.h"

#define RECORD_USAGE "drift record [--package <name>]... [--subdir <dir>] [-- <pytest-args>]"
#define CHECK_USAGE "drift check [--all] [--json] [<options>] [<rev> [<other-rev>]]"

/* A number that an option gives, or else a setting. */
typedef struct {
	const char *option;
	const char *key; /* may be NULL */
	double fallback, least, most;
	gboolean is_whole;
} Number;

static const Number cap_number = {"--cap", "tia.drift.cap", 150, 1, 1e6, TRUE};
static const Number timeout_number = {"--timeout", "tia.drift.timeout", 5, 0.01, 86400, FALSE};
static const Number relative_number = {"--tolerance", "tia.drift.tolerance", 0, 0, 1, FALSE};
static const Number absolute_number = {
	"--abs-tolerance", "tia.drift.abstolerance", 0, 0, 1e300, FALSE};

static gboolean read_number(const TiaProject *project, const Number *number, const char *typed,
			    double *value, GError **error)
{
	const char *text = typed ? typed : tia_config_get(project->repo->config, number->key, NULL);
	char *end = NULL;
	*value = text ? g_ascii_strtod(text, &end) : number->fallback;
	if (!text || (*text && !*end && *value >= number->least && *value <= number->most &&
		      (!number->is_whole || *value == (guint)*value)))
		return TRUE;
	g_set_error(error, TIA_ERROR, typed ? TIA_ERROR_USAGE : TIA_ERROR_FAILED,
		    "bad value '%s' for %s\nhint: give a %snumber from %.15g to %.15g", text,
		    typed ? number->option : number->key, number->is_whole ? "whole " : "",
		    number->least, number->most);
	return FALSE;
}

static gboolean read_jobs(const TiaProject *project, const char *typed, guint *jobs, GError **error)
{
	const Number number = {"--jobs", "tia.drift.jobs", g_get_num_processors(), 1, 1024, TRUE};
	double value;
	if (!read_number(project, &number, typed, &value, error))
		return FALSE;
	*jobs = (guint)value;
	return TRUE;
}

/* This asks git itself, since a committed .gittia must not decide it for whoever clones. */
static gboolean read_unconfined(const TiaRepo *repo, gboolean *is_unconfined, GError **error)
{
	g_autofree char *setting = tia_git_text(repo->root,
						TIA_STRV("config", "--type=bool", "--default=false",
							 "--get", "tia.drift.unconfined"),
						error);
	*is_unconfined |= g_strcmp0(setting, "true") == 0;
	if (*is_unconfined)
		tia_notice("the replay is unconfined: it can change real files and reach real "
			   "servers");
	return setting != NULL;
}

/* The option counts from the current directory, and the setting from the root. */
static char *read_subdir(const TiaRepo *repo, const char *typed, GError **error)
{
	const char *text = typed ? typed : tia_config_get(repo->config, "tia.drift.subdir", ".");
	g_autofree char *from_root = g_canonicalize_filename(text, repo->root);
	char *subdir = tia_repo_relative(repo, typed ? typed : from_root);
	if (!subdir)
		tia_fail(error, "'%s' is outside the repository", text);
	return subdir;
}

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
	g_autofree char *subdir = project ? read_subdir(project->repo, typed_subdir, error) : NULL;
	if (!subdir)
		return TIA_EXIT_FATAL;

	TiaDriftCaptureOptions options = {
		.scope = {packages ? (const char *const *)packages
				   : tia_config_get_all(project->repo->config, "tia.drift.package"),
			  subdir},
		.pytest_arguments = arguments.passed,
		.is_unconfined = is_unconfined,
	};
	double most_inputs;
	if (!read_number(project, &cap_number, cap, &most_inputs, error) ||
	    !read_number(project, &timeout_number, timeout, &options.timeout, error) ||
	    !read_jobs(project, jobs, &options.jobs, error) ||
	    !read_unconfined(project->repo, &options.is_unconfined, error))
		return TIA_EXIT_FATAL;
	options.cap = (guint)most_inputs;
	TiaDriftCaptured captured;
	if (!tia_drift_capture(project, &options, &captured, error))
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
	if (!project ||
	    !read_number(project, &relative_number, relative, &options.tolerance.relative, error) ||
	    !read_number(project, &absolute_number, absolute, &options.tolerance.absolute, error) ||
	    !read_number(project, &timeout_number, timeout, &options.timeout, error) ||
	    !read_jobs(project, jobs, &options.jobs, error) ||
	    !read_unconfined(project->repo, &options.is_unconfined, error))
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
