#include "command.h"

#include "base/strings.h"
#include "git/notes.h"
#include "report/environment.h"
#include "report/summary.h"
#include "report/text.h"
#include "run/hook-background.h"
#include "run/hook-install.h"
#include "run/schedule.h"
#include "share/remote.h"
#include "store/history.h"

static gboolean lists_all;

static const Syntax syntax = {
	.usage = "status [--all]",
	.options =
		(const GOptionEntry[]){
			{"all", 'a', 0, G_OPTION_ARG_NONE, &lists_all, "list the recorded maps",
			 NULL},
			G_OPTION_ENTRY_NULL,
		},
};

static char *describe_map(const TiaEvidence *evidence)
{
	const TiaMap *map = evidence->map;
	if (!map)
		return g_strdup(evidence->problem ? evidence->problem
						  : "none; 'git tia record' makes one");
	guint counts[TIA_N_TEST_STATUSES] = {0};
	for (guint i = 0; i < map->tests->len; i++)
		counts[tia_map_test(map, i)->status]++;
	g_autofree char *size = g_format_size(evidence->size);
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(map->full_run_time);
	g_autofree char *date = map->full_run_time && time
					? g_date_time_format(time, "last full run %F %R")
					: g_strdup("no full run");
	return g_strdup_printf("%u passed, %u failed, %u pending; %s; %s", counts[TIA_TEST_PASSED],
			       counts[TIA_TEST_FAILED], counts[TIA_TEST_PENDING], size, date);
}

static gboolean print_note(TiaProject *project, const TiaNotes *notes, const char *commit,
			   const char *subject, GError **error)
{
	g_autoptr(TiaEvidence) evidence = tia_evidence_read_note(
		project, commit, g_hash_table_lookup(notes->blobs, commit), error);
	g_autofree char *description = evidence ? describe_map(evidence) : NULL;
	if (description)
		tia_print_line(stdout, "%.7s  %s  (%s)", commit, description, subject);
	return evidence != NULL;
}

static gboolean print_all(TiaProject *project, GError **error)
{
	g_autoptr(TiaNotes) notes = tia_notes_read(project->repo, project->notes_ref, error);
	g_autoptr(GPtrArray) log = notes ? tia_notes_log(project->repo, notes, error) : NULL;
	if (!log)
		return FALSE;
	if (!log->len)
		printf("no map is recorded for the profile '%s'\n", project->profile);
	for (guint i = 0; i < log->len; i++) {
		const TiaAnnotated *commit = log->pdata[i];
		if (!print_note(project, notes, commit->id,
				commit->subject ? commit->subject : "not in this clone", error))
			return FALSE;
	}
	return TRUE;
}

static void print_history(TiaProject *project)
{
	TiaHistoryTotals runs = tia_history_totals(project->database, project->profile, FALSE);
	TiaHistoryTotals audits = tia_history_totals(project->database, project->profile, TRUE);
	g_autofree char *saved =
		tia_format_seconds(tia_history_saved_seconds(project->database, project->profile));
	if (runs.count)
		printf("runs:     %u, selecting %.0f%% of the tests on average; %s saved\n",
		       runs.count, runs.percent_selected, saved);
	if (audits.count)
		printf("audits:   %u, selecting %.0f%% of the tests on average; %u failure%s "
		       "escaped\n",
		       audits.count, audits.percent_selected, audits.escaped,
		       tia_plural(audits.escaped));
}

static void print_hooks(const TiaProject *project)
{
	g_auto(GStrv) hooks = tia_hooks_installed(project->repo);
	g_autofree char *names = g_strjoinv(", ", hooks);
	printf("hooks:    %s\n", *hooks ? names : "none; 'git tia install' adds them");
	g_autofree char *job = tia_background_describe(project);
	if (job)
		tia_print_line(stdout, "refresh:  %s", job);
}

static gboolean print_status(TiaProject *project, GError **error)
{
	const TiaQuery query = {0};
	g_autoptr(TiaSelection) selection = tia_selection_new(project, &query, error);
	if (!selection || !tia_schedule_apply_here(selection, error))
		return FALSE;
	const TiaEvidence *evidence = selection->evidence;
	g_autofree char *label = evidence->map ? tia_evidence_label(evidence) : NULL;
	g_autofree char *description = describe_map(evidence);
	printf("profile:  %s\n", project->profile);
	tia_print_line(stdout, "map:      %s%s%s", label ? label : "", label ? ": " : "",
		       description);
	if (evidence->map)
		tia_report_environment(stdout, evidence->map, selection->snapshot);
	print_hooks(project);
	print_history(project);
	for (guint i = 0; i < selection->plan->caveats->len; i++)
		tia_print_line(stdout, "caveat:   %s",
			       (const char *)selection->plan->caveats->pdata[i]);
	g_clear_pointer(&selection->plan->source, g_free);
	tia_report_summary(stdout, selection->plan, "pending:  ", FALSE);
	return TRUE;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	if (!project)
		return TIA_EXIT_FATAL;
	tia_remote_absorb(project);
	return (lists_all ? print_all : print_status)(project, error) ? TIA_EXIT_OK
								      : TIA_EXIT_FATAL;
}

const Command cmd_status = {"show which map applies, and what is pending", run};
