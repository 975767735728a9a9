#include "run/conclude.h"

#include "base/error.h"
#include "inputs/pytest.h"
#include "inputs/written.h"
#include "map/merge.h"
#include "map/red.h"
#include "map/transfer.h"
#include "run/keep-traces.h"
#include "run/red.h"
#include "store/private-ids.h"
#include "store/private-traces.h"

static void keep_unstable(TiaMap *map, const TiaMap *before)
{
	g_autoptr(GHashTable) unstable = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; before && i < before->tests->len; i++)
		if (tia_map_test(before, i)->is_unstable)
			g_hash_table_add(unstable, (char *)tia_map_test(before, i)->id);
	for (guint i = 0; i < map->tests->len; i++)
		tia_map_test(map, i)->is_unstable =
			g_hash_table_contains(unstable, tia_map_test(map, i)->id);
}

/* pytest was free to collect these files, and did not. */
static void forget_uncollected(TiaMap *before, const TiaMap *recorded, const TiaJob *job)
{
	for (guint i = 0; i < before->files->len; i++) {
		TiaFile *file = tia_map_file(before, i);
		if (!(file->flags & (TIA_FILE_TESTS | TIA_FILE_UNCOLLECTED)) ||
		    g_hash_table_contains(job->pruned, file->path))
			continue;
		guint now = tia_map_find_file(recorded, file->path);
		if (now == TIA_NO_FILE || !(tia_map_file(recorded, now)->flags & TIA_FILE_TESTS))
			file->flags &= ~(TIA_FILE_TESTS | TIA_FILE_UNCOLLECTED);
	}
	guint kept = 0;
	for (guint i = 0; i < before->tests->len; i++)
		if (tia_map_file(before, tia_map_test(before, i)->file)->flags & TIA_FILE_TESTS)
			*tia_map_test(before, kept++) = *tia_map_test(before, i);
	g_array_set_size(before->tests, kept);
}

static void settle_compiles(TiaMap *map, const TiaRecording *recording, gboolean is_green)
{
	for (guint i = 0; i < map->files->len; i++) {
		TiaFile *file = tia_map_file(map, i);
		gboolean is_broken = g_ptr_array_find_with_equal_func(
			recording->uncompilable, file->path, g_str_equal, NULL);
		if (is_broken && !is_green)
			file->flags |= TIA_FILE_UNCOMPILED;
		else
			file->flags &= ~TIA_FILE_UNCOMPILED;
	}
}

static void doubt_disturbed_files(TiaMap *map, const TiaMap *recorded, const TiaSnapshot *snapshot)
{
	for (guint i = 0; i < recorded->files->len; i++) {
		const TiaFile *file = tia_map_file(recorded, i);
		if (file->flags & (TIA_FILE_LOADED | TIA_FILE_TESTS) &&
		    tia_was_disturbed(snapshot, file->path, file->digest))
			tia_map_file(map, tia_map_find_file(map, file->path))->digest =
				TIA_DIGEST_UNKNOWN;
	}
}

static void doubt_stale_files(TiaMap *map, const GPtrArray *paths)
{
	for (guint i = 0; i < paths->len; i++) {
		guint index = tia_map_find_file(map, paths->pdata[i]);
		if (index == TIA_NO_FILE || tia_map_file(map, index)->digest == TIA_DIGEST_UNKNOWN)
			continue;
		tia_map_file(map, index)->digest = TIA_DIGEST_UNKNOWN;
		tia_notice("Python ran an earlier version of %s from its __pycache__\n"
			   "hint: touch the file, and run again",
			   (const char *)paths->pdata[i]);
	}
}

/*
 * A test that passed may have caused a failure. If it were skipped next time, the failure would
 * seem to be fixed.
 */
static void withhold_passes(TiaMap *recorded)
{
	for (guint i = 0; i < recorded->tests->len; i++) {
		TiaTest *test = tia_map_test(recorded, i);
		if (test->status == TIA_TEST_PASSED) {
			test->status = TIA_TEST_PENDING;
			test->reason = "may have left state for a test that failed";
		}
	}
	recorded->session = TIA_EMPTY_SET;
}

static gboolean has_searched(const TiaAttempt *attempt)
{
	const TiaRecording *recording = attempt->recording;
	return recording->is_complete && recording->has_collected &&
	       !recording->has_collection_error && !attempt->options->narrows;
}

static gboolean is_thorough(const TiaAttempt *attempt)
{
	return has_searched(attempt) && !attempt->options->filters &&
	       !attempt->recording->unfinished;
}

/*
 * Whether pytest failed for a reason other than a failed test or file, such as a coverage
 * threshold.
 */
static gboolean has_failed_whole(const TiaAttempt *attempt)
{
	const TiaRecording *recording = attempt->recording;
	int status = attempt->ending.status;
	if (tia_pytest_is_green(status) || attempt->ending.was_stopped || !recording->is_complete)
		return FALSE;
	if (recording->has_failed_whole || attempt->ending.was_interrupted)
		return TRUE;
	gboolean is_mistyped = status == TIA_PYTEST_USAGE && attempt->options->narrows &&
			       !recording->has_collected;
	gboolean is_cut_short = status == TIA_PYTEST_INTERRUPTED &&
				(recording->unfinished || !recording->has_collected);
	gboolean is_explained =
		status <= TIA_PYTEST_INTERRUPTED &&
		(tia_map_has_failure(recording->map) || recording->is_below_threshold);
	return !is_mistyped && !is_cut_short && !recording->has_collection_error && !is_explained;
}

/* Whether git tia, or the user's choice of paths, has kept a file of tests from being imported. */
static gboolean has_pruned(const TiaMap *map, const TiaAttempt *attempt)
{
	const TiaMap *recorded = attempt->recording->map;
	for (guint i = 0; attempt->options->narrows && i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		guint now = tia_map_find_file(recorded, file->path);
		if (file->flags & TIA_FILE_TESTS &&
		    (now == TIA_NO_FILE || !(tia_map_file(recorded, now)->flags & TIA_FILE_TESTS)))
			return TRUE;
	}
	return g_hash_table_size(attempt->job->pruned) > 0;
}

static TiaConclusion finish(TiaMap *map, const TiaMap *before, const TiaAttempt *attempt,
			    gboolean is_as_planned)
{
	const TiaRecording *recording = attempt->recording;
	const TiaVerdict verdict = {
		.recording = recording,
		.options = tia_snapshot_observe(attempt->snapshot, TIA_FACT_OPTIONS,
						TIA_VERDICT_OPTIONS),
		.shard = attempt->run_options->shard,
		.is_green = tia_pytest_is_green(attempt->ending.status),
		.has_failed_whole = has_failed_whole(attempt),
		.has_searched = has_searched(attempt),
		.is_thorough = is_as_planned && is_thorough(attempt),
		.is_whole = map->is_whole,
		.was_selective = !attempt->job->leaves_out_nothing,
		.has_pruned = has_pruned(before ? before : map, attempt),
		.is_replay = !is_as_planned,
		.is_reversed = attempt->run_options->reverse,
	};
	GPtrArray *doubted = tia_red_conclude(map, before, &verdict);
	map->awaits_discovery |= recording->has_unproven_skip;
	doubt_disturbed_files(map, recording->map, attempt->snapshot);
	doubt_stale_files(map, recording->stale);
	/* The passes that remain are from the environment as the lock files now have it. */
	for (guint i = 0;
	     !attempt->snapshot->project->settings->warn_environment && i < map->facts->len; i++)
		tia_map_fact(map, i)->flags &= ~TIA_FACT_REPINNED;
	return (TiaConclusion){map, doubted};
}

static TiaMap *add_to(TiaMap *before, const TiaAttempt *attempt)
{
	const TiaRecording *recording = attempt->recording;
	tia_traces_reveal(before, recording->map, attempt->snapshot->project->repo);
	if (has_searched(attempt))
		forget_uncollected(before, recording->map, attempt->job);
	TiaMap *map = tia_map_merge(recording->map, before, TIA_MERGE_RUN);
	map->awaits_discovery |= attempt->ending.status && !has_searched(attempt) &&
				 !tia_map_has_failure(recording->map);
	return map;
}

TiaConclusion tia_conclude(const TiaSelection *selection, const TiaAttempt *attempt)
{
	const TiaRecording *recording = attempt->recording;
	TiaMap *recorded = recording->map;
	TiaImpact *impact = selection->impact;
	recorded->awaits_discovery = !has_searched(attempt);
	tia_traces_prepare(selection, attempt);
	gboolean is_whole = is_thorough(attempt) && attempt->job->leaves_out_nothing;
	if (impact && !is_whole) {
		g_autoptr(GArray) written =
			tia_written_facts(selection->evidence->map, selection->snapshot);
		if (tia_impact_confirm(impact, recorded, written) && tia_map_has_failure(recorded))
			withhold_passes(recorded);
	}
	const TiaMap *known = selection->evidence->map;
	gboolean has_reds = known && known->reds->len;
	/*
	 * A plan from the code cannot say what has changed since a failure, so all failures stay.
	 */
	g_autoptr(TiaMap) before = impact && (!is_whole || has_reds) ? tia_impact_advance(impact)
				   : has_reds			     ? tia_map_rebuild(known)
								     : NULL;
	if (before)
		tia_ids_reveal(before, recorded, selection->snapshot->project->repo);
	if (impact && !is_whole) {
		TiaMap *map = add_to(before, attempt);
		if (recording->is_complete && recording->has_collected &&
		    !attempt->job->leaves_out_nothing)
			settle_compiles(map, recording,
					has_searched(attempt) && !attempt->ending.status);
		tia_traces_conclude(map, selection, attempt);
		return finish(map, before, attempt, TRUE);
	}
	TiaMap *map = tia_map_rebuild(recorded);
	keep_unstable(map, known);
	map->is_whole = is_whole;
	map->full_run_time = is_whole ? g_get_real_time() / G_USEC_PER_SEC : 0;
	tia_traces_conclude(map, selection, attempt);
	return finish(map, before, attempt, TRUE);
}

TiaConclusion tia_conclude_again(TiaMap *before, const TiaAttempt *attempt)
{
	attempt->recording->map->awaits_discovery = !has_searched(attempt);
	tia_ids_reveal(before, attempt->recording->map, attempt->snapshot->project->repo);
	return finish(add_to(before, attempt), before, attempt, FALSE);
}
