#include "query.h"

#include "base/error.h"
#include "base/path.h"
#include "report/summary.h"
#include "report/text.h"
#include "run/job.h"
#include "store/history.h"

static const Syntax syntax = {
	.usage = "audit [<options>] [-- <pytest argument>...]",
	.shared_options = query_options,
	.passes_arguments = TRUE,
};

static GHashTable *find_skipped(const TiaPlan *plan)
{
	GHashTable *skipped = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < plan->choices->len; i++)
		if (!tia_plan_choice(plan, i)->cause && !tia_plan_choice(plan, i)->is_excluded)
			g_hash_table_add(skipped, (char *)tia_plan_choice(plan, i)->id);
	return skipped;
}

/* A test that the plan does not know runs whenever pytest collects its file. */
static guint report_escapes(const TiaSelection *selection, const TiaRun *run)
{
	const TiaPlan *plan = selection->plan;
	g_autoptr(GHashTable) pruned = tia_job_prunable(selection, FALSE);
	g_autoptr(GHashTable) skipped = find_skipped(plan);
	guint escaped = 0;
	for (guint i = 0; !plan->run_all && i < run->failed->len; i++) {
		const char *id = run->failed->pdata[i];
		g_autofree char *path = tia_path_of_test(id);
		if (g_hash_table_contains(skipped, id) || g_hash_table_contains(pruned, path)) {
			tia_print_styled(stdout, TIA_BAD, "escaped: %s", id);
			escaped++;
		}
	}
	for (guint i = 0; !plan->run_all && run->map && i < run->map->files->len; i++) {
		const TiaFile *file = tia_map_file(run->map, i);
		if (file->flags & TIA_FILE_RAISED && file->flags & TIA_FILE_UNCOLLECTED &&
		    g_hash_table_contains(pruned, file->path)) {
			tia_print_styled(stdout, TIA_BAD,
					 "escaped: %s, which fails to be collected", file->path);
			escaped++;
		}
	}
	return escaped;
}

static int audit(TiaProject *project, const TiaSelection *selection, GError **error)
{
	tia_report_summary(stderr, selection->plan, "tia: running everything, to audit a plan of ",
			   FALSE);
	TiaRunOptions options = {.everything = TRUE, .variables = query_get()->variables};
	g_autoptr(TiaRun) run = tia_run(selection, &options, error);
	if (!run)
		return TIA_EXIT_FATAL;
	tia_run_store(run, selection);
	TiaPastRun past = tia_history_entry(selection->plan, selection->head);
	past.is_audit = TRUE;
	past.escaped = report_escapes(selection, run);
	if (past.escaped || (selection->impact && !run->was_interrupted))
		tia_history_add(project->state, project->profile, &past);
	if (!past.escaped && run->was_interrupted)
		return run->status;
	printf("audit: %u of %u failure%s escaped the plan\n", past.escaped,
	       MAX(run->failed->len, past.escaped),
	       tia_plural(MAX(run->failed->len, past.escaped)));
	if (past.escaped)
		tia_notice("'git tia explain' shows what a test was seen to depend on\n"
			   "hint: declare what is missing, or name the test in tia.always");
	return past.escaped ? TIA_EXIT_GATE : run->status;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autoptr(TiaSelection) selection =
		project ? query_answer(project, &arguments, error) : NULL;
	return selection ? audit(project, selection, error) : TIA_EXIT_FATAL;
}

const Command cmd_audit = {"run everything, and report the failures that selection would miss",
			   run};
