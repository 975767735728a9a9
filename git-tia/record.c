#include "batch.h"
#include "command.h"

#include "base/error.h"
#include "inputs/options.h"
#include "inputs/temp-project.h"
#include "report/text.h"
#include "run/run.h"
#include "run/stability.h"
#include "store/remote.h"

#define UNSTABLE_SHOWN 10

static char *revision;
static char *shard_text;
static char **variables;
static gboolean reverse_check;

static const Syntax syntax = {
	.usage = "record [<options>] [-- <pytest argument>...]",
	.options =
		(const GOptionEntry[]){
			{"rev", 0, 0, G_OPTION_ARG_FILENAME, &revision,
			 "record this commit, in a temporary checkout", "<rev>"},
			SHARD_OPTION(&shard_text),
			{"env-var", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &variables,
			 "all tests depend on this variable", "<name>"},
			{"reverse-check", 0, 0, G_OPTION_ARG_NONE, &reverse_check,
			 "run again in reverse, to find tests that depend on order", NULL},
			G_OPTION_ENTRY_NULL,
		},
	.passes_arguments = TRUE,
};

static gboolean check_in_reverse(TiaRun *run, const TiaSelection *selection, TiaRunOptions options,
				 GError **error)
{
	tia_notice("running the tests again, in reverse order");
	options.reverse = TRUE;
	g_autoptr(TiaRun) again = tia_run(selection, &options, error);
	if (!again)
		return FALSE;
	if (!again->map || again->was_interrupted)
		return tia_fail(error, "the run in reverse order did not finish");
	g_autoptr(GPtrArray) unstable = tia_mark_unstable(run->map, again->map);
	tia_notice("%u unstable test%s%s", unstable->len, tia_plural(unstable->len),
		   unstable->len ? ", always selected from now on" : "");
	for (guint i = 0; i < MIN(unstable->len, UNSTABLE_SHOWN); i++)
		tia_print_line(stderr, "  %s", (const char *)unstable->pdata[i]);
	return TRUE;
}

static int record(TiaProject *project, TiaShard *shard, const char *const *pytest_arguments,
		  GError **error)
{
	/* The old map only fills in for tests that this run does not reach. */
	g_autoptr(TiaOptions) given = tia_options_new(project, pytest_arguments);
	TiaQuery query = {.pytest_arguments = pytest_arguments,
			  .never_collects = !given->filters && !given->narrows};
	g_autoptr(TiaSelection) selection = tia_selection_new(project, &query, error);
	if (!selection || (shard && !start_shard(shard, selection, error)))
		return TIA_EXIT_FATAL;
	TiaRunOptions options = {.everything = TRUE,
				 .afresh = TRUE,
				 .variables = (const char *const *)variables,
				 .shard = shard};
	g_autoptr(TiaRun) run = tia_run(selection, &options, error);
	if (!run)
		return TIA_EXIT_FATAL;
	gboolean is_checked = !reverse_check || !run->map || run->was_interrupted ||
			      check_in_reverse(run, selection, options, error);
	gboolean is_noted = tia_run_store(run, selection);
	tia_run_remember(run, selection, FALSE);
	if (is_noted)
		tia_notice("recorded %u test%s in the note of %.7s", run->ran, tia_plural(run->ran),
			   selection->head);
	else if (project->repo->sha256)
		tia_notice("%s", selection->evidence->problem);
	else if (run->was_interrupted)
		tia_notice("the run did not finish; its unfinished tests stay pending");
	else
		tia_notice("recorded %u test%s locally; a note needs a work tree without "
			   "uncommitted changes",
			   run->ran, tia_plural(run->ran));
	return is_checked ? run->status : TIA_EXIT_FATAL;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaShard) shard = NULL;
	if (shard_text && !(shard = tia_shard_parse(shard_text, error)))
		return TIA_EXIT_USAGE;
	g_autoptr(TiaProject) project = tia_project_open(error);
	if (!project)
		return TIA_EXIT_FATAL;
	tia_remote_absorb(project);
	if (!revision)
		return record(project, shard, arguments.passed, error);
	g_autofree char *commit = tia_repo_commit(project->repo, revision, error);
	g_autoptr(TiaTempProject) temp =
		commit ? tia_temp_project_new(project, commit, error) : NULL;
	return temp ? record(temp->project, shard, arguments.passed, error) : TIA_EXIT_FATAL;
}

const Command cmd_record = {"run the whole suite, and store what each test depends on", run};
