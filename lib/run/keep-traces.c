#include "run/keep-traces.h"

#include "map/traces.h"

static gboolean is_narrowed(const TiaSelection *selection, const TiaAttempt *attempt)
{
	return selection->measure ? selection->measure->is_narrowed
				  : attempt->options->narrows || attempt->options->filters;
}

void tia_traces_prepare(const TiaSelection *selection, const TiaAttempt *attempt)
{
	const TiaRecording *recording = attempt->recording;
	gboolean has_pruned = g_hash_table_size(attempt->job->pruned) && !recording->was_untraced;
	if (has_pruned || is_narrowed(selection, attempt) || !recording->has_collected)
		recording->map->measured.collection = NULL;
	/* pytest collects only the named test of such a file. */
	for (guint i = 0; attempt->options->splits_files && i < recording->map->files->len; i++)
		tia_map_file(recording->map, i)->collection_trace = NULL;
}

static void learn_default(TiaMap *map, const TiaMap *known, const TiaAttempt *attempt)
{
	const TiaRecording *recording = attempt->recording;
	int wish = tia_measure_wish(attempt->snapshot->project, attempt->options);
	if (wish < 0 && recording->has_idle_cov)
		map->measured.is_default = TRUE;
	else if (wish || !recording->is_complete)
		map->measured.is_default = known && known->measured.is_default;
	else
		map->measured.is_default = recording->map->measured.tool != NULL;
}

static void forget_unimported(TiaMap *map)
{
	g_autoptr(TiaTraceWalk) walk = tia_trace_walk_new(map);
	tia_trace_walk_whole(walk, map);
	for (guint i = 0; i < map->files->len; i++)
		if (!g_hash_table_contains(walk->imported, tia_map_file(map, i)->path))
			tia_map_file(map, i)->import_trace = NULL;
}

void tia_traces_conclude(TiaMap *map, const TiaSelection *selection, const TiaAttempt *attempt)
{
	const TiaMap *known = selection->evidence->map;
	const TiaShard *shard = attempt->run_options->shard;
	learn_default(map, known, attempt);
	gboolean is_checked = attempt->recording->map->measured.tool &&
			      tia_recording_is_finished(attempt->recording) &&
			      !is_narrowed(selection, attempt);
	/* Shards that take turns in one clone each have their own tests to check. */
	if (is_checked && (!shard || shard->index == shard->count - 1)) {
		map->measured.departed = NULL;
		forget_unimported(map);
	} else if (known) {
		tia_map_note_departed(map, selection->measure ? selection->measure->map : known);
	}
	map->measured.is_judged |= is_checked && !shard;
}
