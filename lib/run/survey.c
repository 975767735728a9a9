#include "run/survey.h"

#include "inputs/pytest-options.h"
#include "inputs/temp-project.h"
#include "inputs/written.h"
#include "map/codec.h"
#include "run/read-slots.h"
#include "run/slot-paths.h"
#include "store/local-maps.h"
#include "store/private-origins.h"

#define SURVEYS_KEPT "8"

TiaSample *tia_baseline_new(TiaSnapshot *snapshot)
{
	return tia_sample_new(snapshot, g_random_int_range(1, G_MAXINT32));
}

GBytes *tia_baseline_finish(TiaSnapshot *snapshot, TiaSample *baseline, const TiaMap *map)
{
	tia_sample_continue(baseline, map, FALSE);
	g_autoptr(GBytes) answer = tia_sample_answer(baseline);
	g_autoptr(TiaSlots) slots = tia_read_slots(snapshot, answer, tia_sample_seed(baseline));
	if (!slots)
		return NULL;
	slots->is_first = TRUE;
	tia_slots_fold_libraries(slots);
	GBytes *encoded = tia_slots_encode(slots);
	tia_slot_paths_keep(snapshot->project->database, encoded, answer);
	return encoded;
}

/* The key of a survey in the cache. It covers all that still_holds() does not check. */
static gint64 key_of(TiaSnapshot *snapshot, const TiaMap *map, const TiaSlots *before)
{
	g_autoptr(GBytes) manifest = tia_manifest_of_tree(snapshot->tree);
	TiaDigest key =
		tia_digest_bytes(g_bytes_get_data(manifest, NULL), g_bytes_get_size(manifest)) +
		before->seed;
	for (guint i = 0, asked = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind == TIA_FACT_LATE)
			key += tia_digest_string(fact->key);
		else if (fact->kind == TIA_FACT_QUESTION)
			key += tia_digest_mix(tia_digest_string(fact->key), asked++);
		else if (fact->kind <= TIA_FACT_PYTHON)
			key += tia_digest_mix(
				tia_digest_string(fact->key),
				tia_snapshot_observe(snapshot, fact->kind, fact->key));
	}
	for (guint i = 0; i < map->files->len; i++)
		if (!(tia_map_file(map, i)->flags & TIA_FILE_LISTED))
			key += tia_snapshot_observe(snapshot, TIA_FACT_READ,
						    tia_map_file(map, i)->path);
	GHashTableIter each;
	g_hash_table_iter_init(&each, before->owners);
	for (const TiaOwner *owner; g_hash_table_iter_next(&each, NULL, (gpointer *)&owner);)
		for (TiaSlotPair pair = {0};
		     tia_next_slot_pair(owner->stages[TIA_ALL_IMPORTED], NULL, &pair);)
			if (pair.slots[0]->flags & TIA_SLOT_VOLATILE)
				key += tia_digest_string(pair.slots[0]->name);
	return (gint64)key;
}

static gboolean still_holds(TiaSnapshot *snapshot, const TiaMap *found)
{
	for (guint i = 0; i < found->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(found, i);
		if (fact->kind == TIA_FACT_OPAQUE ||
		    (tia_fact_is_observation(fact) &&
		     !tia_fact_holds(fact, tia_snapshot_observe(snapshot, fact->kind, fact->key))))
			return FALSE;
	}
	for (guint i = 0; i < found->files->len; i++) {
		const TiaFile *file = tia_map_file(found, i);
		if (file->flags & TIA_FILE_LOADED &&
		    tia_snapshot_observe(snapshot, TIA_FACT_READ, file->path) != file->digest)
			return FALSE;
	}
	return TRUE;
}

static TiaMap *recall(TiaSnapshot *snapshot, gint64 key)
{
	TiaDatabase *database = snapshot->project->database;
	g_autoptr(sqlite3_stmt) row =
		tia_database_query(database, "SELECT data FROM surveys WHERE key = ?", "i", key);
	g_autoptr(GBytes) data =
		tia_database_next(database, row) ? tia_database_bytes(row, 0) : NULL;
	g_autoptr(TiaMap) found = data ? tia_map_decode(data, TRUE, NULL) : NULL;
	return found && found->slots && still_holds(snapshot, found) ? g_steal_pointer(&found)
								     : NULL;
}

static void remember(TiaSnapshot *snapshot, gint64 key, const TiaMap *found)
{
	g_autoptr(GBytes) data = tia_map_encode(found);
	tia_database_run(snapshot->project->database,
			 "INSERT OR REPLACE INTO surveys VALUES (?, ?, ?)", "iib", key,
			 g_get_real_time(), data);
	tia_database_run(
		snapshot->project->database,
		"DELETE FROM surveys WHERE key IN (SELECT key FROM surveys ORDER BY time DESC"
		" LIMIT -1 OFFSET " SURVEYS_KEPT ")",
		"");
}

/*
 * A survey collects the whole suite. A run with paths or --ignore may leave out files for the very
 * reason that they cannot be collected, and then the map has none of those.
 */
static gboolean is_error_left_out(TiaSnapshot *snapshot, const TiaMap *map, const TiaMap *found)
{
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		guint now = tia_map_find_file(found, file->path);
		guint flags = now == TIA_NO_FILE ? 0 : tia_map_file(found, now)->flags;
		if (file->flags & TIA_FILE_TESTS && tia_tree_find(snapshot->tree, file->path) &&
		    (flags & (TIA_FILE_TESTS | TIA_FILE_UNCOLLECTED)) != TIA_FILE_TESTS)
			return FALSE;
	}
	g_autoptr(TiaPytestOptions) options =
		tia_pytest_options_new(snapshot->project, snapshot->pytest_arguments);
	return options->narrows;
}

static const char *flaw_of(TiaSnapshot *snapshot, const TiaMap *map, const TiaRecording *recording)
{
	if (recording->has_collection_error && !is_error_left_out(snapshot, map, recording->map))
		return "a file of tests cannot be collected";
	if (!recording->is_complete || !recording->has_collected)
		return "pytest did not finish collecting";
	if (recording->stale->len)
		return "Python ran an earlier version of a file from its __pycache__";
	for (guint i = 0; i < recording->map->files->len; i++) {
		const TiaFile *file = tia_map_file(recording->map, i);
		if (file->flags & TIA_FILE_LOADED &&
		    tia_was_disturbed(snapshot, file->path, file->digest))
			return "a source was written while pytest collected";
	}
	return NULL;
}

static void take_here(TiaSnapshot *snapshot, const TiaMap *map, guint32 seed, TiaSurvey *survey)
{
	g_autoptr(TiaSample) sample = tia_sample_new(snapshot, seed);
	survey->problem = "pytest did not finish collecting";
	gboolean is_taken = sample && tia_sample_take(sample);
	snapshot->was_stopped = sample && tia_sample_was_stopped(sample);
	if (!is_taken)
		return;
	tia_sample_continue(sample, map, TRUE);
	g_autoptr(TiaRecording) recording = tia_sample_recording(sample);
	if ((survey->problem = flaw_of(snapshot, map, recording)))
		return;
	g_autofree char *head = tia_repo_commit(snapshot->project->repo, "HEAD", NULL);
	tia_origins_flag(&(TiaOrigins){snapshot, head, (const char *const[]){NULL}, map},
			 recording->map);
	survey->answer = tia_sample_answer(sample);
	survey->map = g_steal_pointer(&recording->map);
	survey->map->awaits_discovery = tia_sample_is_partial(sample) ||
					recording->has_unproven_skip ||
					recording->has_collection_error;
	survey->written = tia_written_facts(map, snapshot);
}

/* pytest can collect only what is on disk. */
static void take_elsewhere(TiaSnapshot *snapshot, const TiaMap *map, guint32 seed,
			   TiaSurvey *survey)
{
	g_autoptr(TiaSnapshot) here =
		tia_snapshot_of_work_tree(snapshot->project, snapshot->pytest_arguments, NULL);
	g_autoptr(TiaTempProject) temp = NULL;
	if (here && !tia_tree_equal(here->tree, snapshot->tree)) {
		g_clear_pointer(&here, tia_snapshot_free);
		temp = snapshot->commit
			       ? tia_temp_project_new(snapshot->project, snapshot->commit, NULL)
			       : NULL;
		here = temp ? tia_snapshot_of_work_tree(temp->project, snapshot->pytest_arguments,
							NULL)
			    : NULL;
	}
	if (here)
		take_here(here, map, seed, survey);
	else
		survey->problem = "it is not checked out";
	snapshot->was_stopped = here && here->was_stopped;
	g_clear_pointer(&here, tia_snapshot_free);
}

/* The last survey may know which slots are volatile, even if it never became part of a map. */
static void flag_as_latest(TiaSnapshot *snapshot, TiaSlots *slots)
{
	TiaDatabase *database = snapshot->project->database;
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		database, "SELECT data FROM surveys ORDER BY time DESC LIMIT 1", "");
	g_autoptr(GBytes) data =
		tia_database_next(database, row) ? tia_database_bytes(row, 0) : NULL;
	g_autoptr(TiaMap) found = data ? tia_map_decode(data, TRUE, NULL) : NULL;
	g_autoptr(TiaSlots) latest = found ? tia_slots_decode(found->slots) : NULL;
	if (latest && latest->seed == slots->seed)
		tia_slots_flag_again(slots, latest);
}

/* Returns its slots, or NULL. The survey's map does not get them. */
static TiaSlots *take(TiaSnapshot *snapshot, const TiaMap *map, const TiaSlots *before,
		      TiaSurvey *survey)
{
	(snapshot->tree->is_work_tree ? take_here : take_elsewhere)(snapshot, map, before->seed,
								    survey);
	TiaSlots *slots = tia_read_slots(snapshot, survey->answer, before->seed);
	if (slots)
		tia_slots_flag_again(slots, before);
	if (slots && before->is_first)
		flag_as_latest(snapshot, slots);
	if (!slots && survey->map)
		survey->problem = "what it builds could not be digested";
	return slots;
}

static void keep(TiaSnapshot *snapshot, gint64 key, const TiaSlots *slots)
{
	g_autoptr(GBytes) encoded = tia_slots_encode(slots);
	tia_map_set_slots(snapshot->survey.map, encoded);
	if (snapshot->survey.answer)
		tia_slot_paths_keep(snapshot->project->database, encoded, snapshot->survey.answer);
	if (!snapshot->survey.written || !snapshot->survey.written->len)
		remember(snapshot, key, snapshot->survey.map);
}

static const TiaSurvey *survey(TiaInputs *inputs, const TiaMap *map, const TiaSlots *before)
{
	TiaSnapshot *snapshot = (TiaSnapshot *)inputs;
	TiaSurvey *known = &snapshot->survey;
	if (known->map || known->problem)
		return known;
	known->key = key_of(snapshot, map, before);
	if ((known->map = recall(snapshot, known->key)))
		return known;
	g_autoptr(TiaSlots) slots = take(snapshot, map, before, known);
	if (!slots) {
		g_clear_pointer(&known->map, tia_map_free);
		return known;
	}
	tia_slots_fold_libraries(slots);
	tia_slots_flag_unconfirmed(slots, before);
	keep(snapshot, known->key, slots);
	return known;
}

static TiaSlots *take_another(TiaSnapshot *snapshot, const TiaMap *map, const TiaSlots *before)
{
	TiaSurvey other = {0};
	TiaSlots *slots = take(snapshot, map, before, &other);
	tia_survey_clear(&other);
	return slots;
}

static void repeat_survey(TiaInputs *inputs, const TiaMap *map, const TiaSlots *before)
{
	TiaSnapshot *snapshot = (TiaSnapshot *)inputs;
	TiaSurvey *known = &snapshot->survey;
	g_autoptr(TiaSlots) first = known->answer
					    ? tia_read_slots(snapshot, known->answer, before->seed)
					    : take_another(snapshot, map, before);
	g_autoptr(TiaSlots) second = first ? take_another(snapshot, map, before) : NULL;
	if (!second)
		return;
	tia_slots_flag_differing(second, first);
	tia_slots_fold_libraries(second);
	keep(snapshot, known->key, second);
}

void tia_survey_allow(TiaSnapshot *snapshot)
{
	snapshot->inputs.survey = survey;
	snapshot->inputs.repeat_survey = repeat_survey;
}
