#include "batch.h"
#include "query.h"

#include "base/strings.h"
#include "report/listing.h"
#include "report/summary.h"
#include "report/text.h"
#include "share/remote.h"

static gboolean only_list;
static char *remote;
static char *report;
static char *shard_text;

static const Syntax syntax = {
	.usage = "run [<options>] [-- <pytest argument>...]",
	.options =
		(const GOptionEntry[]){
			{"list", 0, 0, G_OPTION_ARG_NONE, &only_list,
			 "print the tests, and run none", NULL},
			{"remote", 0, 0, G_OPTION_ARG_FILENAME, &remote,
			 "fetch maps from there first", "<remote>"},
			{"report", 0, 0, G_OPTION_ARG_FILENAME, &report,
			 "write a Markdown report; - is standard output", "<path>"},
			SHARD_OPTION(&shard_text),
			G_OPTION_ENTRY_NULL,
		},
	.shared_options = query_options,
	.passes_arguments = TRUE,
};

static gboolean list_tests(const TiaSelection *selection, const TiaPlan *plan, GError **error)
{
	g_autoptr(GPtrArray) list = tia_report_ids(plan, FALSE);
	for (guint i = 0; g_strcmp0(report, "-") != 0 && i < list->len; i++)
		tia_print_line(stdout, "%s", (const char *)list->pdata[i]);
	return !report || write_reports(report, selection, plan, NULL, error);
}

static int run_tests(const TiaSelection *selection, const TiaShard *shard, GError **error)
{
	g_autoptr(GPtrArray) order =
		query_is_prioritized() ? tia_report_list(selection->plan, FALSE) : NULL;
	TiaRunOptions options = {
		.order = order, .variables = query_get()->variables, .shard = shard};
	g_autoptr(TiaRun) run = tia_run(selection, &options, error);
	if (!run)
		return TIA_EXIT_FATAL;
	tia_run_save(run, selection);
	tia_run_remember(run, selection, TRUE);
	g_auto(TiaPlanPart) shown = tia_shard_part(shard, selection->plan);
	return write_reports(report, selection, &shown, run, error) ? run->status : TIA_EXIT_FATAL;
}

static int act_on(const TiaSelection *selection, TiaShard *shard, GError **error)
{
	if (shard && !tia_shard_start(shard, selection, FALSE, error))
		return TIA_EXIT_FATAL;
	g_auto(TiaPlanPart) shown = tia_shard_part(shard, selection->plan);
	const char *lead = !tia_run_is_needed(selection) ? "tia: nothing to run: "
			   : only_list			 ? "tia: would run "
							 : "tia: running ";
	tia_report_summary(stderr, &shown, lead, FALSE);
	if (!only_list)
		return run_tests(selection, shard, error);
	return list_tests(selection, &shown, error) ? TIA_EXIT_OK : TIA_EXIT_FATAL;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	g_autoptr(TiaShard) shard = NULL;
	if (!parse_arguments(&syntax, argv, &arguments, error) ||
	    (shard_text && !(shard = tia_shard_parse(shard_text, error))))
		return TIA_EXIT_USAGE;
	/* A run with nothing to do asks git for little else. A fetch would change the notes. */
	TiaRepo *repo = tia_repo_open_asking(
		TIA_STRV("HEAD^{commit}", remote ? NULL : "refs/notes/tia/default"), error);
	g_autoptr(TiaProject) project = repo ? tia_project_new(repo, error) : NULL;
	if (!project)
		return TIA_EXIT_FATAL;
	if (remote)
		tia_remote_consult(project, remote);
	/* Each shard would find out for itself, after its tests had been dealt. */
	project->settings->compares_tables = !shard && !only_list;
	g_autoptr(TiaSelection) selection = query_answer(project, &arguments, error);
	return selection ? act_on(selection, shard, error) : TIA_EXIT_FATAL;
}

const Command cmd_run = {"run the tests that lack a valid pass", run};
