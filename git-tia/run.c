#include "query.h"

#include "report/listing.h"
#include "report/summary.h"
#include "report/text.h"
#include "runner/run.h"
#include "state/history.h"

static gboolean only_list;

static const Syntax syntax = {
	.usage = "run [<options>] [-- <pytest argument>...]",
	.options =
		(const GOptionEntry[]){
			{"list", 0, 0, G_OPTION_ARG_NONE, &only_list,
			 "print the tests, and run none", NULL},
			G_OPTION_ENTRY_NULL,
		},
	.shared_options = query_options,
	.passes_arguments = TRUE,
};

static void print_list(const TiaPlan *plan)
{
	g_autoptr(GPtrArray) list = tia_report_list(plan, FALSE);
	for (guint i = 0; i < list->len; i++)
		tia_print_line(stdout, "%s", (const char *)list->pdata[i]);
}

static int run_tests(const TiaSelection *selection, GError **error)
{
	g_autoptr(GPtrArray) order =
		query_is_prioritized() ? tia_report_list(selection->plan, FALSE) : NULL;
	TiaRunOptions options = {.order = order, .variables = query_get()->variables};
	g_autoptr(TiaRun) run = tia_run(selection, &options, error);
	if (!run)
		return TIA_EXIT_FATAL;
	tia_run_store(run, selection);
	TiaProject *project = selection->live->project;
	if (selection->impact && selection->plan->changes->len && !run->was_interrupted) {
		TiaPastRun past = tia_history_entry(selection->plan, selection->head);
		tia_history_add(project->state, project->profile, &past);
	}
	return run->status;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autoptr(TiaSelection) selection =
		project ? query_answer(project, &arguments, error) : NULL;
	if (!selection)
		return TIA_EXIT_FATAL;

	const char *lead = !tia_run_is_needed(selection) ? "tia: nothing to run: "
			   : only_list			 ? "tia: would run "
							 : "tia: running ";
	tia_report_summary(stderr, selection->plan, lead, FALSE);
	if (!only_list)
		return run_tests(selection, error);
	print_list(selection->plan);
	return TIA_EXIT_OK;
}

const Command cmd_run = {"run the tests that lack a valid pass", run};
