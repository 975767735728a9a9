#include "command.h"

#include "coverage/notes.h"
#include "report/coverage.h"
#include "report/html.h"
#include "report/publish.h"
#include "store/history.h"

#include <unistd.h>

#define TREND_POINTS 100

static gboolean write_page(TiaProject *project, TiaReview *review, const char *path, GError **error)
{
	g_autoptr(TiaHotspots) hotspots = tia_hotspots_new(project, review, NULL, error);
	if (!hotspots)
		return FALSE;
	tia_review_publish(review, hotspots, project);
	g_autoptr(GArray) trend = tia_coverage_trend(project, review->patch->to, TREND_POINTS);
	g_autoptr(GArray) history = tia_history_list(project->database, project->profile);
	const TiaPage page = {review, trend, hotspots, history,
			      tia_history_saved_seconds(project->database, project->profile)};
	g_autoptr(GString) text = tia_html_page(&page);
	if (g_str_equal(path, "-")) {
		fputs(text->str, stdout);
		return TRUE;
	}
	if (g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
				     0666, error))
		return TRUE;
	g_prefix_error(error, "cannot write the page: ");
	return FALSE;
}

static int run(char **argv, GError **error)
{
	g_autofree char *page = NULL;
	g_autofree char *format = NULL;
	g_autofree char *since = NULL;
	g_auto(GStrv) reports = NULL;
	const GOptionEntry options[] = {
		{"html", 0, 0, G_OPTION_ARG_FILENAME, &page,
		 "write a page with trend, hotspots and audits too", "<file>"},
		{"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "text or json", "<name>"},
		{"since", 0, 0, G_OPTION_ARG_FILENAME, &since,
		 "review the work tree from where it forked off this", "<commit>"},
		{"report", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reports,
		 "go by this coverage report; may be repeated", "<file>"},
		G_OPTION_ENTRY_NULL,
	};
	const Syntax syntax = {.usage = "report [<options>] [<range>] [-- <file>...]",
			       .options = options,
			       .max_operands = 1,
			       .passes_arguments = TRUE};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	gboolean is_json = g_strcmp0(format, "json") == 0;
	if (format && !is_json && !g_str_equal(format, "text"))
		return usage_error(error,
				   "bad value '%s' for --format\nhint: use text or json, or --html",
				   format);

	g_autoptr(TiaProject) project = tia_project_open(error);
	const TiaTopic topic = {*arguments.operands, since,
				*arguments.passed ? arguments.passed : NULL,
				(const char *const *)reports};
	g_autoptr(TiaReview) review = project ? tia_review_new(project, &topic, error) : NULL;
	if (!review)
		return TIA_EXIT_FATAL;
	/* It stays whole, so it is taken before the review is published. */
	g_autoptr(json_t) json = is_json ? tia_review_json(review) : NULL;
	if (page && !write_page(project, review, page, error))
		return TIA_EXIT_FATAL;
	if (!page && !json && (!isatty(STDOUT_FILENO) || tia_review_is_in_ci()))
		tia_review_publish(review, NULL, project);
	if (json)
		tia_print_coverage_json(stdout, g_steal_pointer(&json));
	else if (format || !page)
		tia_print_review(stdout, review);
	return TIA_EXIT_OK;
}

const Command cmd_report = {"review the tests of a change, as text, JSON or a page", run};
