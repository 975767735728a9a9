#include "run/read-logs.h"

#include "base/path.h"
#include "run/fillers.h"
#include "run/read-cython.h"
#include "run/read-dependencies.h"
#include "run/read-files.h"
#include "run/read-session.h"
#include "run/read-skips.h"
#include "run/read-traces.h"
#include "select/actions.h"
#include "select/skips.h"

#include <string.h>

#define UNFINISHED "did not finish last time"

/* The test of that id, which is added as one that was left alone. NULL if its file is gone. */
static TiaTest *test_of(TiaReading *reading, const char *id)
{
	TiaMap *map = reading->map;
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(reading->tests, id));
	if (position)
		return tia_map_test(map, position - 1);
	g_autofree char *path = tia_path_of_test(id);
	guint file = tia_map_find_file(map, path);
	if (file == TIA_NO_FILE)
		return NULL;
	TiaTest *test = tia_map_add_test(map, id, file, TIA_TEST_PENDING);
	g_hash_table_insert(reading->tests, (char *)test->id, GUINT_TO_POINTER(map->tests->len));
	return test;
}

static gboolean is_trusted(const TiaReading *reading)
{
	return reading->recording->is_complete && reading->log->is_complete;
}

static GPtrArray *turns_of(const TiaReading *reading)
{
	GHashTable *turns = reading->recording->turns;
	GPtrArray *ids = g_hash_table_lookup(turns, reading->log->path);
	if (!ids)
		g_hash_table_insert(turns, g_strdup(reading->log->path), ids = g_ptr_array_new());
	return ids;
}

static void read_test(TiaReading *reading, const json_t *record)
{
	const char *outcome = tia_record_text(record, 2);
	TiaTestStatus status = g_str_equal(outcome, "passed")	    ? TIA_TEST_PASSED
			       : g_str_equal(outcome, "deselected") ? TIA_TEST_EXCLUDED
								    : TIA_TEST_FAILED;
	TiaTest *test = test_of(reading, tia_record_text(record, 1));
	if (test && status != TIA_TEST_EXCLUDED)
		g_ptr_array_add(turns_of(reading), (char *)test->id);
	/* What a log without its end says of a pass lacks the fixtures and the imports. */
	if (!test || (status != TIA_TEST_FAILED && !is_trusted(reading)) ||
	    (status == TIA_TEST_EXCLUDED && reading->options->filters))
		return;
	test->status = MAX(test->status, status);
	test->reason = "";
	test->micros = MAX(test->micros, tia_record_number(record, 3));
	if (is_trusted(reading))
		test->deps = tia_map_join(reading->map, test->deps,
					  tia_read_set(reading, json_array_get(record, 4)));
}

static void read_statement(TiaReading *reading, const json_t *record)
{
	TiaMap *map = reading->map;
	TiaSetId set = tia_read_set(reading, json_array_get(record, 3));
	g_autoptr(GArray) units = tia_units_of_statement(reading, tia_record_text(record, 1),
							 tia_record_number(record, 2));
	for (guint i = 0; i < units->len; i++) {
		TiaMapUnit *unit = tia_map_unit(map, g_array_index(units, guint, i));
		unit->context = tia_map_join(map, unit->context, set);
	}
}

static void read_fills(TiaReading *reading, const json_t *record)
{
	TiaMap *map = reading->map;
	const TiaSighting *filler = g_hash_table_lookup(
		reading->log->sightings, GUINT_TO_POINTER(tia_record_number(record, 1)));
	if (!filler)
		return;
	TiaSetId set = tia_read_set(reading, json_array_get(record, 2));
	g_autoptr(GArray) units = tia_units_of_code(reading, filler);
	for (guint i = 0; i < units->len; i++) {
		TiaMapUnit *unit = tia_map_unit(map, g_array_index(units, guint, i));
		unit->fills = tia_map_join(map, unit->fills, set);
	}
}

/* The recorder has followed the wrapper around a function, or the objects of a cached_property. */
static void read_wrapped(const char *type, const json_t *record, gpointer data)
{
	TiaReading *reading = data;
	const TiaSighting *filler =
		g_str_equal(type, "wrapped") || g_str_equal(type, "lazy")
			? g_hash_table_lookup(reading->log->sightings,
					      GUINT_TO_POINTER(tia_record_number(record, 1)))
			: NULL;
	g_autoptr(GArray) units = filler ? tia_units_of_code(reading, filler) : NULL;
	for (guint i = 0; units && i < units->len; i++) {
		guint unit = g_array_index(units, guint, i);
		g_hash_table_add(reading->followed, GUINT_TO_POINTER(unit));
		if (g_str_equal(type, "lazy"))
			tia_map_unit(reading->map, unit)->shape.flags |= TIA_UNIT_LAZY;
	}
}

static void fill_nested_classes(TiaMap *map, const TiaFile *file, guint outer, TiaSetId set)
{
	for (guint i = outer + 1; i < file->n_units; i++) {
		TiaMapUnit *unit = tia_map_unit(map, file->first_unit + i);
		if (unit->shape.parent == TIA_NO_UNIT)
			return;
		if (unit->shape.kind == TIA_UNIT_CLASS)
			unit->fills = tia_map_join(map, unit->fills, set);
	}
}

/* The readers of a global get what the tests that filled it ran. */
static void read_growth(TiaReading *reading, const json_t *record)
{
	TiaMap *map = reading->map;
	guint index = tia_map_find_file(map, tia_record_text(record, 1));
	const TiaFile *file = index == TIA_NO_FILE ? NULL : tia_map_file(map, index);
	gboolean is_traced = json_is_true(json_array_get(record, 4));
	gboolean is_nested = json_is_true(json_array_get(record, 5));
	gboolean is_by_tests = json_is_true(json_array_get(record, 6));
	for (guint i = 0; file && i < file->n_units; i++) {
		TiaMapUnit *unit = tia_map_unit(map, file->first_unit + i);
		g_auto(GStrv) names = g_strsplit(unit->shape.name, " ", -1);
		if (unit->shape.parent != TIA_NO_UNIT ||
		    !g_strv_contains((const char *const *)names, tia_record_text(record, 2)))
			continue;
		TiaSetId set = tia_read_set(reading, json_array_get(record, 3));
		unit->fills = tia_map_join(map, unit->fills, set);
		/* A class under an `if` is nested too, and is itself the global. */
		if (is_nested || unit->shape.kind != TIA_UNIT_CLASS)
			fill_nested_classes(map, file, i, set);
		if (is_by_tests && unit->shape.kind == TIA_UNIT_CLASS)
			unit->shape.flags |= TIA_UNIT_STEPPED;
		/* Planning then looks for what else may hold it, and for a function's callers. */
		if (!is_traced || tia_shape_has_body(&unit->shape))
			unit->shape.flags |= TIA_UNIT_MEMO;
	}
}

static void read_listing(const char *type, const json_t *record, gpointer data)
{
	TiaReading *reading = data;
	if (g_str_equal(type, "test"))
		read_test(reading, record);
	else if (is_trusted(reading) && g_str_equal(type, "grown"))
		read_growth(reading, record);
	else if (is_trusted(reading))
		(g_str_equal(type, "fills") ? read_fills : read_statement)(reading, record);
}

static void read_collection(const char *type, const json_t *record, gpointer data)
{
	TiaReading *reading = data;
	TiaRecording *recording = reading->recording;
	const json_t *ids = json_array_get(record, 1);
	for (gsize i = 0;
	     (g_str_equal(type, "due") || g_str_equal(type, "skipped")) && i < json_array_size(ids);
	     i++) {
		TiaTest *test = test_of(reading, tia_record_text(ids, i));
		if (test && g_str_equal(type, "due"))
			test->reason = UNFINISHED;
	}
	guint file = g_str_equal(type, "collection") && is_trusted(reading)
			     ? tia_map_find_file(reading->map, tia_record_text(record, 1))
			     : TIA_NO_FILE;
	if (file != TIA_NO_FILE) {
		TiaSetId *collection = &tia_map_file(reading->map, file)->collection;
		*collection = tia_map_join(reading->map, *collection,
					   tia_read_set(reading, json_array_get(record, 2)));
	}
	recording->has_collected |= g_str_equal(type, "collected");
	recording->has_collection_error |= g_str_equal(type, "uncollectable");
	recording->has_failed_whole |= g_str_equal(type, "red") && !reading->log->is_worker;
	recording->is_reordered |= g_str_equal(type, "reordered");
	recording->lifted_threshold |= g_str_equal(type, "lifted");
	recording->is_below_threshold |= g_str_equal(type, "below");
	recording->was_untraced |= g_str_equal(type, "untraced");
	recording->has_idle_cov |= g_str_equal(type, "no-cov");
	if (g_str_equal(type, "uncompilable"))
		g_ptr_array_add(recording->uncompilable, g_strdup(tia_record_text(record, 1)));
	if (g_str_equal(type, "stale"))
		g_ptr_array_add(recording->stale, g_strdup(tia_record_text(record, 1)));
}

static void read_doubts(const char *type, const json_t *record, gpointer data)
{
	const json_t *ids = g_str_equal(type, "doubted") ? json_array_get(record, 1) : NULL;
	for (gsize i = 0; i < json_array_size(ids); i++) {
		TiaTest *test = test_of(data, tia_record_text(ids, i));
		if (test && test->status == TIA_TEST_PASSED) {
			test->status = TIA_TEST_PENDING;
			test->reason = "a fixture that it shares failed in teardown";
		}
	}
}

static void read_each(TiaReading *reading,
		      void (*each_record)(const TiaLog *, TiaRecordFunc, gpointer),
		      TiaRecordFunc func)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, reading->logs);
	for (gpointer log; g_hash_table_iter_next(&each, NULL, &log);) {
		reading->log = log;
		if (!reading->log->is_child)
			each_record(log, func, reading);
	}
}

static gboolean has_ended_well(GHashTable *logs)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, logs);
	for (const TiaLog *log; g_hash_table_iter_next(&each, NULL, (gpointer *)&log);)
		if (!log->is_child && !log->is_worker && !log->is_complete)
			return FALSE;
	return TRUE;
}

TiaRecording *tia_recording_read(TiaSnapshot *snapshot, const char *dir,
				 const TiaPytestOptions *options, const char *const *variables)
{
	g_autoptr(GHashTable) logs = tia_logs_read(dir);
	g_autoptr(GHashTable) resolved = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) session = g_array_new(FALSE, FALSE, sizeof(TiaDep));
	TiaRecording *recording = tia_recording_new();
	TiaMap *map = recording->map;
	recording->is_complete = has_ended_well(logs);
	g_autoptr(GHashTable) compiled =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
	TiaReading reading = {snapshot, options, recording, map,  logs,	    NULL, resolved,
			      tests,	session, FALSE,	    NULL, compiled, NULL, followed};

	tia_read_files(&reading);
	tia_read_cython_modules(&reading);
	read_each(&reading, tia_log_each_note, read_collection);
	read_each(&reading, tia_log_each_listing, read_listing);
	for (guint i = 0; i < map->tests->len; i++)
		recording->unfinished += *tia_map_test(map, i)->reason != '\0';
	if (recording->is_complete)
		tia_read_traces(&reading, dir);
	read_each(&reading, tia_log_each_note, read_doubts);
	if (recording->is_complete)
		tia_read_session(&reading, variables);
	g_clear_pointer(&reading.graph, tia_graph_free);
	read_each(&reading, tia_log_each_note, read_wrapped);
	/* A survey watches no fillers, and has no tests that could have met one. */
	if (tia_map_count_results(map))
		tia_fillers_flag(snapshot, map, followed);
	if (recording->is_complete)
		read_each(&reading, tia_log_each_note, tia_read_skip);
	g_clear_pointer(&reading.skips, tia_skips_free);
	tia_actions_flag(map, &snapshot->inputs, snapshot->project->settings, compiled);
	return recording;
}
