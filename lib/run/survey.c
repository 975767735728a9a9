#include "run/survey.h"

#include "inputs/visit.h"
#include "map/codec.h"
#include "run/read-slots.h"
#include "run/reader.h"
#include "run/ways.h"
#include "store/local-maps.h"
#include "store/private-origins.h"

#define SURVEYS_KEPT "8"

TiaSample *tia_baseline_new(TiaLive *live)
{
	return tia_sample_new(live, g_random_int_range(1, G_MAXINT32));
}

GBytes *tia_baseline_finish(TiaLive *live, TiaSample *baseline, const TiaMap *map)
{
	tia_sample_continue(baseline, map);
	g_autoptr(GBytes) answer = tia_sample_answer(baseline);
	g_autoptr(TiaSlots) slots = tia_read_slots(live, answer, tia_sample_seed(baseline));
	if (!slots)
		return NULL;
	slots->is_first = TRUE;
	tia_slots_fold_libraries(slots);
	GBytes *encoded = tia_slots_encode(slots);
	tia_ways_keep(live->project->state, encoded, answer);
	return encoded;
}

/* Stands for all that a survey rests on besides what its own recording has observed. */
static gint64 key_of(TiaLive *live, const TiaMap *map, const TiaSlots *before)
{
	g_autoptr(GBytes) manifest = tia_manifest_of_tree(live->tree);
	TiaDigest key =
		tia_digest_bytes(g_bytes_get_data(manifest, NULL), g_bytes_get_size(manifest)) +
		before->seed;
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind == TIA_FACT_LATE)
			key += tia_digest_string(fact->key);
		else if (fact->kind <= TIA_FACT_PYTHON)
			key += tia_digest_mix(tia_digest_string(fact->key),
					      tia_live_observe(live, fact->kind, fact->key));
	}
	for (guint i = 0; i < map->files->len; i++)
		if (!(tia_map_file(map, i)->flags & TIA_FILE_LISTED))
			key += tia_live_observe(live, TIA_FACT_READ, tia_map_file(map, i)->path);
	GHashTableIter each;
	g_hash_table_iter_init(&each, before->owners);
	for (const TiaOwner *owner; g_hash_table_iter_next(&each, NULL, (gpointer *)&owner);)
		for (TiaSlotPair pair = {0};
		     tia_next_slot_pair(owner->stages[TIA_ALL_IMPORTED], NULL, &pair);)
			if (pair.slots[0]->flags & TIA_SLOT_VOLATILE)
				key += tia_digest_string(pair.slots[0]->name);
	return (gint64)key;
}

static gboolean still_holds(TiaLive *live, const TiaMap *found)
{
	for (guint i = 0; i < found->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(found, i);
		if (fact->kind == TIA_FACT_OPAQUE ||
		    (tia_fact_is_observation(fact) &&
		     !tia_fact_holds(fact, tia_live_observe(live, fact->kind, fact->key))))
			return FALSE;
	}
	for (guint i = 0; i < found->files->len; i++) {
		const TiaFile *file = tia_map_file(found, i);
		if (file->flags & TIA_FILE_LOADED &&
		    tia_live_observe(live, TIA_FACT_READ, file->path) != file->digest)
			return FALSE;
	}
	return TRUE;
}

static TiaMap *recall(TiaLive *live, gint64 key)
{
	TiaState *state = live->project->state;
	g_autoptr(sqlite3_stmt) row =
		tia_state_query(state, "SELECT data FROM surveys WHERE key = ?", "i", key);
	g_autoptr(GBytes) data = tia_state_next(state, row) ? tia_state_bytes(row, 0) : NULL;
	g_autoptr(TiaMap) found = data ? tia_map_decode(data, TRUE, NULL) : NULL;
	return found && found->slots && still_holds(live, found) ? g_steal_pointer(&found) : NULL;
}

static void remember(TiaLive *live, gint64 key, const TiaMap *found)
{
	g_autoptr(GBytes) data = tia_map_encode(found);
	tia_state_run(live->project->state, "INSERT OR REPLACE INTO surveys VALUES (?, ?, ?)",
		      "iib", key, g_get_real_time(), data);
	tia_state_run(live->project->state,
		      "DELETE FROM surveys WHERE key IN (SELECT key FROM surveys ORDER BY time DESC"
		      " LIMIT -1 OFFSET " SURVEYS_KEPT ")",
		      "");
}

static const char *flaw_of(TiaLive *live, const TiaRecording *recording)
{
	if (recording->has_collection_error)
		return "a file of tests cannot be collected";
	if (!recording->is_complete || !recording->has_collected)
		return "pytest did not finish collecting";
	if (recording->stale->len)
		return "Python ran an earlier version of a file from its __pycache__";
	for (guint i = 0; i < recording->map->files->len; i++) {
		const TiaFile *file = tia_map_file(recording->map, i);
		if (file->flags & TIA_FILE_LOADED &&
		    tia_was_disturbed(live, file->path, file->digest))
			return "a source was written while pytest collected";
	}
	return NULL;
}

static void take_here(TiaLive *live, const TiaMap *map, guint32 seed, TiaSurvey *survey)
{
	g_autoptr(TiaSample) sample = tia_sample_new(live, seed);
	survey->problem = "pytest did not finish collecting";
	gboolean is_taken = sample && tia_sample_take(sample);
	live->was_stopped = sample && tia_sample_was_stopped(sample);
	if (!is_taken)
		return;
	tia_sample_continue(sample, map);
	g_autoptr(TiaRecording) recording = tia_sample_recording(sample);
	if ((survey->problem = flaw_of(live, recording)))
		return;
	g_autofree char *head = tia_repo_commit(live->project->repo, "HEAD", NULL);
	tia_origins_flag(&(TiaOrigins){live, head, (const char *const[]){NULL}, map},
			 recording->map);
	survey->answer = tia_sample_answer(sample);
	survey->map = g_steal_pointer(&recording->map);
	survey->map->awaits_discovery =
		tia_sample_is_partial(sample) || recording->has_unproven_skip;
	survey->written = tia_written_facts(map, live);
}

/* pytest can collect only what is on disk. */
static void take_elsewhere(TiaLive *live, const TiaMap *map, guint32 seed, TiaSurvey *survey)
{
	g_autoptr(TiaLive) here =
		tia_live_of_work_tree(live->project, live->pytest_arguments, NULL);
	g_autoptr(TiaVisit) visit = NULL;
	if (here && !tia_tree_equal(here->tree, live->tree)) {
		g_clear_pointer(&here, tia_live_free);
		visit = live->commit ? tia_visit_new(live->project, live->commit, NULL) : NULL;
		here = visit ? tia_live_of_work_tree(visit->project, live->pytest_arguments, NULL)
			     : NULL;
	}
	if (here)
		take_here(here, map, seed, survey);
	else
		survey->problem = "it is not checked out";
	live->was_stopped = here && here->was_stopped;
	g_clear_pointer(&here, tia_live_free);
}

/* A survey that no run has followed has learned what is volatile all the same. */
static void flag_as_latest(TiaLive *live, TiaSlots *slots)
{
	TiaState *state = live->project->state;
	g_autoptr(sqlite3_stmt) row =
		tia_state_query(state, "SELECT data FROM surveys ORDER BY time DESC LIMIT 1", "");
	g_autoptr(GBytes) data = tia_state_next(state, row) ? tia_state_bytes(row, 0) : NULL;
	g_autoptr(TiaMap) found = data ? tia_map_decode(data, TRUE, NULL) : NULL;
	g_autoptr(TiaSlots) latest = found ? tia_slots_decode(found->slots) : NULL;
	if (latest && latest->seed == slots->seed)
		tia_slots_flag_again(slots, latest);
}

/* Returns its slots, or NULL. The survey's map does not get them. */
static TiaSlots *take(TiaLive *live, const TiaMap *map, const TiaSlots *before, TiaSurvey *survey)
{
	(live->tree->is_work_tree ? take_here : take_elsewhere)(live, map, before->seed, survey);
	TiaSlots *slots = tia_read_slots(live, survey->answer, before->seed);
	if (slots)
		tia_slots_flag_again(slots, before);
	if (slots && before->is_first)
		flag_as_latest(live, slots);
	if (!slots && survey->map)
		survey->problem = "what it builds could not be digested";
	return slots;
}

static void keep(TiaLive *live, gint64 key, const TiaSlots *slots)
{
	g_autoptr(GBytes) encoded = tia_slots_encode(slots);
	tia_map_set_slots(live->survey.map, encoded);
	if (live->survey.answer)
		tia_ways_keep(live->project->state, encoded, live->survey.answer);
	if (!live->survey.written || !live->survey.written->len)
		remember(live, key, live->survey.map);
}

static const TiaSurvey *survey(TiaWorld *world, const TiaMap *map, const TiaSlots *before)
{
	TiaLive *live = (TiaLive *)world;
	TiaSurvey *known = &live->survey;
	if (known->map || known->problem)
		return known;
	known->key = key_of(live, map, before);
	if ((known->map = recall(live, known->key)))
		return known;
	g_autoptr(TiaSlots) slots = take(live, map, before, known);
	if (!slots) {
		g_clear_pointer(&known->map, tia_map_free);
		return known;
	}
	tia_slots_fold_libraries(slots);
	tia_slots_flag_unconfirmed(slots, before);
	keep(live, known->key, slots);
	return known;
}

static TiaSlots *take_another(TiaLive *live, const TiaMap *map, const TiaSlots *before)
{
	TiaSurvey other = {0};
	TiaSlots *slots = take(live, map, before, &other);
	tia_survey_clear(&other);
	return slots;
}

static void repeat_survey(TiaWorld *world, const TiaMap *map, const TiaSlots *before)
{
	TiaLive *live = (TiaLive *)world;
	TiaSurvey *known = &live->survey;
	g_autoptr(TiaSlots) first = known->answer
					    ? tia_read_slots(live, known->answer, before->seed)
					    : take_another(live, map, before);
	g_autoptr(TiaSlots) second = first ? take_another(live, map, before) : NULL;
	if (!second)
		return;
	tia_slots_flag_differing(second, first);
	tia_slots_fold_libraries(second);
	keep(live, known->key, second);
}

void tia_survey_allow(TiaLive *live)
{
	live->world.survey = survey;
	live->world.repeat_survey = repeat_survey;
}
