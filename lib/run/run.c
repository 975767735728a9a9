#include "run/run.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "coverage/ingest.h"
#include "git/key.h"
#include "inputs/launch.h"
#include "inputs/pytest.h"
#include "run/conclude.h"
#include "run/prerequisites.h"
#include "run/read-logs.h"
#include "run/red.h"
#include "run/restart.h"
#include "run/survey.h"
#include "select/choose.h"
#include "static/failing.h"
#include "store/history.h"
#include "store/private-origins.h"
#include "store/save.h"

static gboolean knows_test_below(const TiaPlan *plan, const char *path)
{
	for (guint i = 0; i < plan->choices->len; i++)
		if (tia_path_below(path, tia_plan_choice(plan, i)->path))
			return TRUE;
	return FALSE;
}

static gboolean is_needed(const TiaSelection *selection, const TiaPytestOptions *options)
{
	const TiaPlan *plan = selection->plan;
	/* If there is no such test, pytest has to say so. */
	for (const char *const *each = selection->snapshot->project->settings->always; *each;
	     each++)
		if (g_str_has_prefix(*each, TIA_NAMED_PREFIX))
			return TRUE;
	/* The user's arguments can reach tests that the project's own settings leave out. */
	for (guint i = 0; options->has_markers && i < plan->choices->len; i++)
		if (tia_plan_choice(plan, i)->is_excluded)
			return TRUE;
	for (guint i = 0; i < options->paths->len; i++)
		if (!knows_test_below(plan, options->paths->pdata[i]))
			return TRUE;
	return tia_plan_has_work(plan);
}

gboolean tia_run_is_needed(const TiaSelection *selection)
{
	g_autoptr(TiaPytestOptions) options = tia_pytest_options_new(
		selection->snapshot->project, selection->snapshot->pytest_arguments);
	return is_needed(selection, options);
}

/*
 * A variable that was named once stays watched, until a recording starts afresh. One with a private
 * name was only observed. To name it would publish it, or carry on a token that nobody here can
 * read.
 */
static GStrv watched_variables(const TiaSelection *selection, const TiaRunOptions *options)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	g_strv_builder_addv(
		names, (const char **)tia_config_get_all(selection->snapshot->project->repo->config,
							 "tia.envvar"));
	if (options->variables)
		g_strv_builder_addv(names, (const char **)options->variables);
	const TiaMap *map = options->afresh ? NULL : selection->evidence->map;
	g_autoptr(GPtrArray) session = map ? tia_map_facts(map, map->session) : NULL;
	for (guint i = 0; session && i < session->len; i++) {
		const TiaFact *fact = session->pdata[i];
		if (fact->kind == TIA_FACT_VARIABLE && !(fact->flags & TIA_FACT_PRIVATE_KEY) &&
		    !tia_token_find(fact->key))
			g_strv_builder_add(names, fact->key);
	}
	return g_strv_builder_end(names);
}

/* What the runs of pytest for one selection share. */
typedef struct {
	const TiaSelection *selection;
	const TiaRunOptions *run_options;
	const TiaPytestOptions *options;
	TiaRun *run;
	GHashTable *counted;	   /* the ids in run->ran */
	GPtrArray *doubted;	   /* see tia_red_conclude(); NULL while there is no map */
	GHashTable *prerequisites; /* see tia_prerequisites_find() */
	gboolean lacks_coverage;   /* the plan has grown, to make the report whole */
} Runner;

static void tally(const Runner *runner, const TiaMap *recorded)
{
	TiaRun *run = runner->run;
	for (guint i = 0; i < recorded->tests->len; i++) {
		const TiaTest *test = tia_map_test(recorded, i);
		if (test->status < TIA_TEST_PASSED)
			continue;
		run->ran += g_hash_table_add(runner->counted, g_strdup(test->id));
		run->seconds += (double)test->micros / G_USEC_PER_SEC;
		if (test->status == TIA_TEST_FAILED)
			g_ptr_array_add(run->failed, g_strdup(test->id));
		if (test->flags & TIA_TEST_UNSHOWN_ID)
			g_hash_table_add(run->private_ids, g_strdup(test->id));
	}
}

static gboolean check_all_ran(const TiaRun *run, const TiaRecording *recording,
			      const TiaPytestOptions *options, GError **error)
{
	if (run->status || options->may_stop)
		return TRUE;
	if (!recording->is_complete)
		return tia_fail(error,
				"pytest ended early with status 0, so no test counts as passed\n"
				"hint: a test may have called os._exit(), or the disk may be full");
	return !recording->unfinished ||
	       tia_fail(error, "pytest did not run %u of the selected tests",
			recording->unfinished);
}

static TiaRecording *read_recording(const Runner *runner, const TiaJob *job,
				    const TiaLaunch *launch)
{
	const TiaSelection *selection = runner->selection;
	g_auto(GStrv) variables = watched_variables(selection, runner->run_options);
	TiaRecording *recording = tia_recording_read(
		selection->snapshot, launch->dir, runner->options, (const char *const *)variables);
	const TiaOrigins origins = {selection->snapshot, selection->head,
				    (const char *const *)variables,
				    job->leaves_out_nothing ? NULL : selection->evidence->map};
	tia_origins_flag(&origins, recording->map);
	for (guint i = 0; i < recording->uncompilable->len; i++)
		tia_notice("%s does not compile, so no test was left out",
			   (char *)recording->uncompilable->pdata[i]);
	if (recording->lifted_threshold)
		tia_notice(
			"the coverage threshold was lifted, since it means nothing for one shard");
	if (recording->was_untraced)
		tia_notice("the map has no coverage that was measured in this way, so no test was "
			   "left out");
	return recording;
}

static TiaLaunch *launch_job(const Runner *runner, json_t *orders, GError **error)
{
	return tia_launch(runner->selection->snapshot->project, orders,
			  (const char *const *)runner->options->arguments->pdata, FALSE, error);
}

/*
 * The run of the tests takes the sample too, if it collects all of them. Otherwise the sample is
 * taken first, so that its imports cannot undo what the tests write.
 */
static TiaLaunch *launch_with_baseline(const Runner *runner, const TiaJob *job, TiaSample *baseline,
				       GError **error)
{
	const TiaPytestOptions *options = runner->options;
	if (!options->filters && !options->narrows && !options->verdict && !options->capture &&
	    !g_hash_table_size(job->pruned)) {
		g_autoptr(json_t) orders = json_copy(job->orders);
		tia_sample_join(baseline, orders);
		g_autoptr(TiaLaunch) launch = launch_job(runner, orders, error);
		if (!launch || !tia_sample_was_declined(baseline))
			return g_steal_pointer(&launch);
	}
	tia_sample_take(baseline);
	if (!tia_sample_was_stopped(baseline))
		return launch_job(runner, job->orders, error);
	tia_fail(error, "pytest was interrupted before any test ran");
	return NULL;
}

/* Runs a job, and fills in `attempt`. Returns its recording. `baseline` may be NULL. */
static TiaRecording *run_job(const Runner *runner, const TiaJob *job, TiaSample *baseline,
			     TiaAttempt *attempt, GError **error)
{
	TiaSnapshot *snapshot = runner->selection->snapshot;
	const TiaPytestOptions *options = runner->options;
	g_autoptr(TiaLaunch) launch = baseline ? launch_with_baseline(runner, job, baseline, error)
					       : launch_job(runner, job->orders, error);
	if (!launch)
		return NULL;
	json_t *python = launch->is_cut_short ? snapshot->interpreter->answer : launch->python;
	tia_snapshot_set_interpreter(snapshot, tia_interpreter_learn(snapshot->project, python));
	if (!snapshot->interpreter) {
		tia_fail(error, "the recorder's description of Python is malformed");
		return NULL;
	}
	g_autoptr(TiaRecording) recording = read_recording(runner, job, launch);
	*attempt = (TiaAttempt){snapshot,  job,		  options, runner->run_options,
				recording, launch->ending};
	if (attempt->ending.status == TIA_PYTEST_NO_TESTS && !job->leaves_out_nothing)
		attempt->ending.status = 0;
	TiaRun *run = runner->run;
	run->status = attempt->ending.status;
	run->was_interrupted = launch->ending.was_interrupted || !recording->is_complete ||
			       (run->status == TIA_PYTEST_INTERRUPTED &&
				!recording->has_collection_error && !options->may_stop);
	tally(runner, recording->map);
	if (!check_all_ran(run, recording, options, error))
		return NULL;
	tia_failing_update(snapshot->project, recording->map);
	return g_steal_pointer(&recording);
}

static void adopt(Runner *runner, TiaConclusion conclusion)
{
	g_clear_pointer(&runner->doubted, g_ptr_array_unref);
	g_clear_pointer(&runner->run->map, tia_map_free);
	runner->run->map = conclusion.map;
	runner->doubted = conclusion.doubted;
}

/* Whether the new map needs new slots, because it cannot take over those of the old one. */
static gboolean needs_baseline(const Runner *runner, const TiaJob *job)
{
	const TiaSelection *selection = runner->selection;
	if (selection->plan->is_inferred && !job->wants_everything)
		return FALSE;
	return !selection->impact || !tia_impact_slots(selection->impact) ||
	       (runner->run_options->afresh && !runner->run_options->reverse &&
		!selection->snapshot->survey.map);
}

/* With coverage, the job also gets the lines of what it leaves out. */
static TiaJob *plan_job(const Runner *runner)
{
	const TiaSelection *selection = runner->selection;
	const TiaShard *shard = runner->run_options->shard;
	const TiaMeasure *measure = runner->run_options->everything ? NULL : selection->measure;
	if (measure && shard) {
		g_auto(TiaPlanPart) own = tia_shard_part(shard, selection->plan);
		tia_measure_plan_part(measure, &own);
	}
	TiaJob *job = tia_job_new(selection, runner->run_options, runner->options);
	if (measure && !job->wants_everything) {
		g_auto(TiaPlanPart) own = tia_shard_part(shard, selection->plan);
		tia_measure_order(measure, &own, job->pruned, job->orders);
	}
	return job;
}

static void confirm_coverage(Runner *runner, const TiaJob *job, const TiaRecording *recording)
{
	const TiaSelection *selection = runner->selection;
	if (!selection->measure || job->wants_everything || !runner->run->map)
		return;
	g_auto(TiaPlanPart) own = tia_shard_part(runner->run_options->shard, selection->plan);
	runner->lacks_coverage = tia_measure_confirm(selection->measure, &own, job->pruned,
						     recording, runner->run->map);
}

static gboolean run_plan(Runner *runner, GError **error)
{
	const TiaSelection *selection = runner->selection;
	const TiaRunOptions *run_options = runner->run_options;
	const TiaPytestOptions *options = runner->options;
	TiaRun *run = runner->run;
	g_autoptr(TiaJob) job = plan_job(runner);
	g_autoptr(TiaSample) baseline =
		needs_baseline(runner, job) ? tia_baseline_new(selection->snapshot) : NULL;
	gint64 started = g_get_real_time();
	TiaAttempt attempt;
	g_autoptr(TiaRecording) recording = run_job(runner, job, baseline, &attempt, error);
	if (!recording)
		return FALSE;
	g_autoptr(GHashTable) left = baseline || run->status || run->was_interrupted
					     ? NULL
					     : tia_restart_doubt(selection, job, recording);
	if (left) {
		tia_notice("the tests left something changed; running them again, with all files "
			   "collected");
		if (!run_plan(runner, error))
			return FALSE;
		if (run->map && !run->status)
			tia_restart_remember(run->map, left);
		return TRUE;
	}
	gboolean lacks_others = options->filters || options->narrows || run_options->shard;
	if (selection->impact && (lacks_others || !job->wants_everything))
		tia_prerequisites_find(runner->prerequisites, recording, selection->plan,
				       selection->evidence->map, lacks_others);
	/*
	 * A plan from the code gives no map, since that would wrongly cover the files that were
	 * left out.
	 */
	gboolean makes_map = !selection->plan->is_inferred || job->wants_everything;
	/*
	 * A crash in a full run has to be saved. A planned run would crash again anyway, but this
	 * one may never be repeated.
	 */
	gboolean has_crashed = run_options->everything && selection->impact && run->status &&
			       recording->unfinished && !attempt.ending.was_stopped;
	if (makes_map && (recording->is_complete || run->failed->len || has_crashed))
		adopt(runner, tia_conclude(selection, &attempt));
	if (run->map && !run->map->awaits_survey && (baseline || !run->map->slots)) {
		GBytes *known = selection->impact ? tia_impact_slots(selection->impact) : NULL;
		g_autoptr(GBytes) slots =
			baseline ? tia_baseline_finish(selection->snapshot, baseline, run->map)
				 : NULL;
		tia_map_set_slots(run->map, slots ? slots : known);
	}
	confirm_coverage(runner, job, recording);
	if (!job->wants_everything && !run_options->shard)
		tia_prerequisites_select(runner->prerequisites, selection->plan);
	if (run->map && run_options->shard)
		tia_shard_settle(run_options->shard, selection->plan, run->map,
				 job->wants_everything && !options->filters && !options->narrows &&
					 !recording->unfinished && !run->was_interrupted &&
					 !recording->has_collection_error);
	gboolean has_whole_report =
		job->leaves_out_nothing ||
		(selection->measure && !run_options->shard && !runner->lacks_coverage);
	if (has_whole_report && !run->was_interrupted && !run_options->reverse &&
	    !options->filters && !options->has_markers && !options->narrows &&
	    !(options->may_stop && run->failed->len))
		tia_coverage_after_full_run(selection->snapshot->project, started);
	return TRUE;
}

static gboolean run_in_company(Runner *runner, GError **error)
{
	TiaMap *map = runner->run->map;
	g_autoptr(GPtrArray) sequence = tia_red_sequence(map, runner->doubted);
	guint count = runner->doubted->len;
	tia_notice("%u failed test%s passed with nothing changed; running again, after the %u that "
		   "went before",
		   count, tia_plural(count), sequence->len - count);
	g_autoptr(TiaJob) job = tia_job_of_sequence(runner->selection->snapshot, map, sequence);
	TiaAttempt attempt;
	g_autoptr(TiaRecording) recording = run_job(runner, job, NULL, &attempt, error);
	if (recording)
		adopt(runner, tia_conclude_again(map, &attempt));
	return recording != NULL;
}

static gboolean settle_doubts(Runner *runner, GError **error)
{
	const TiaPytestOptions *options = runner->options;
	if (!runner->doubted || !runner->doubted->len)
		return TRUE;
	if (!runner->run->status && !options->filters && !options->splits_files &&
	    !run_in_company(runner, error))
		return FALSE;
	for (guint i = 0; i < runner->doubted->len; i++)
		tia_notice("%s still counts as failed, until it passes after the tests that went "
			   "before it",
			   (const char *)runner->doubted->pdata[i]);
	return TRUE;
}

static guint size_of(const TiaPlan *plan)
{
	guint size = tia_plan_totals(plan).selected + (plan->run_all != NULL);
	for (guint i = 0; i < plan->collects->len; i++)
		size += tia_plan_collect(plan, i)->may_hold_new_tests;
	return size;
}

static const char *why_again(const Runner *runner, guint n_prerequisites)
{
	const TiaImpact *impact = runner->selection->impact;
	if (g_hash_table_size(runner->prerequisites) > n_prerequisites)
		return "a test skipped itself; running again, with the tests that it may need";
	if (runner->lacks_coverage)
		return "that report may differ from a full run's; running again, with what else it "
		       "takes";
	if (impact && tia_impact_has_other_database(impact))
		return "the database differs; running again, with the tests that this can affect";
	return "the tests left something changed; running again, with the tests that this can "
	       "affect";
}

/* A plan that grew runs again as a whole, so that pytest's own reports are of one session. */
static TiaRun *run_until_confirmed(const TiaSelection *selection, const TiaRunOptions *run_options,
				   const TiaPytestOptions *options, GHashTable *prerequisites,
				   GError **error)
{
	gboolean is_everything = run_options->everything || selection->plan->run_all;
	guint planned = size_of(selection->plan);
	g_autoptr(GHashTable) before = tia_plan_causes(selection->plan);
	g_autoptr(TiaRun) run = tia_run_new();
	g_autoptr(GHashTable) counted =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Runner runner = {selection, run_options, options, run, counted, NULL, prerequisites, FALSE};
	guint n_prerequisites = g_hash_table_size(prerequisites);
	gboolean has_run = run_plan(&runner, error);
	gboolean is_final = is_everything ||
			    (size_of(selection->plan) <= planned && !runner.lacks_coverage) ||
			    run->was_interrupted || !tia_pytest_has_tested(run->status) ||
			    (options->may_stop && run->status);
	has_run = has_run && (!is_final || settle_doubts(&runner, error));
	g_clear_pointer(&runner.doubted, g_ptr_array_unref);
	if (!has_run || is_final)
		return has_run ? g_steal_pointer(&run) : NULL;
	tia_restart_notice(why_again(&runner, n_prerequisites), selection->plan, before);
	return run_until_confirmed(selection, run_options, options, prerequisites, error);
}

TiaRun *tia_run(const TiaSelection *selection, const TiaRunOptions *run_options, GError **error)
{
	g_autoptr(TiaPytestOptions) options = tia_pytest_options_new(
		selection->snapshot->project, selection->snapshot->pytest_arguments);
	g_autoptr(GHashTable) prerequisites =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	if (run_options->everything || is_needed(selection, options))
		return run_until_confirmed(selection, run_options, options, prerequisites, error);
	TiaRun *run = tia_run_new();
	const TiaEvidence *evidence = selection->evidence;
	if (selection->impact && (selection->plan->changes->len || !evidence->is_local ||
				  !g_str_equal(evidence->commit, selection->head)))
		run->map = tia_impact_advance(selection->impact);
	return run;
}

TiaRun *tia_run_new(void)
{
	TiaRun *run = g_new0(TiaRun, 1);
	run->failed = g_ptr_array_new_with_free_func(g_free);
	run->private_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return run;
}

void tia_run_free(TiaRun *run)
{
	g_clear_pointer(&run->map, tia_map_free);
	g_ptr_array_unref(run->failed);
	g_hash_table_unref(run->private_ids);
	g_free(run);
}

gboolean tia_run_save(const TiaRun *run, const TiaSelection *selection)
{
	TiaProject *project = selection->snapshot->project;
	tia_history_add_failures(project->database, project->profile, run->failed);
	if (selection->overlooks_failure)
		return FALSE;
	if (run->map && run->was_interrupted)
		tia_save_locally(project, run->map, selection->head);
	return run->map && !run->was_interrupted &&
	       tia_save(selection->snapshot, run->map, selection->head);
}

double tia_run_seconds(const TiaRun *run, const TiaProject *project)
{
	return MAX(tia_project_seconds(project), run ? run->seconds : 0);
}

void tia_run_remember(const TiaRun *run, const TiaSelection *selection, gboolean was_selective)
{
	TiaProject *project = selection->snapshot->project;
	if (run->was_interrupted || !(selection->plan->changes->len || run->ran))
		return;
	double seconds = tia_run_seconds(run, project);
	if (!was_selective || !selection->impact) {
		if (run->map)
			tia_history_add_cost(project->database, project->profile,
					     seconds - run->seconds);
		return;
	}
	TiaPastRun past = tia_history_entry(selection->plan, selection->head);
	past.spent_seconds = seconds;
	/* New tests, and those that have become slower, are a part of the suite too. */
	past.known_seconds += run->seconds - tia_plan_totals(selection->plan).selected_seconds;
	past.known_seconds = MAX(past.known_seconds, 0);
	tia_history_add(project->database, project->profile, &past);
}
