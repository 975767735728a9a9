#include "run/red.h"

#include "map/red.h"

static GHashTable *id_set(void)
{
	return g_hash_table_new(g_str_hash, g_str_equal);
}

/* The ids up to `id` and with it, or NULL if it is not among them. */
static GHashTable *up_to(const GPtrArray *ids, const char *id)
{
	guint last;
	if (!g_ptr_array_find_with_equal_func((GPtrArray *)ids, id, g_str_equal, &last))
		return NULL;
	GHashTable *earlier = id_set();
	for (guint i = 0; i <= last; i++)
		g_hash_table_add(earlier, ids->pdata[i]);
	return earlier;
}

/* Whether all tests that went before it when it failed, and still exist, did so in this run. */
static gboolean had_same_company(const TiaRedRun *red, const char *id,
				 const TiaRecording *recording, GHashTable *tests)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, recording->turns);
	for (gpointer ids; g_hash_table_iter_next(&each, NULL, &ids);) {
		g_autoptr(GHashTable) earlier = up_to(ids, id);
		for (guint i = 0; earlier && i < red->tests->len; i++) {
			if (g_str_equal(red->tests->pdata[i], id))
				return TRUE;
			const TiaTest *test = g_hash_table_lookup(tests, red->tests->pdata[i]);
			if (test && test->status != TIA_TEST_EXCLUDED &&
			    !g_hash_table_contains(earlier, test->id))
				return FALSE;
		}
	}
	return TRUE;
}

/* The tests that failed last time that they ran, each with that run. */
static GHashTable *last_failures(const TiaMap *map)
{
	GHashTable *reds = id_set();
	for (guint i = 0; map && i < map->reds->len; i++)
		for (guint j = 0; j < tia_map_red(map, i)->failed->len; j++)
			g_hash_table_insert(reds, tia_map_red(map, i)->failed->pdata[j],
					    tia_map_red(map, i));
	return reds;
}

/* Whether the run could have shown that failure of a test again. */
static gboolean has_repeated(const TiaRedRun *red, const char *id, const TiaVerdict *verdict,
			     GHashTable *tests)
{
	const TiaRecording *recording = verdict->recording;
	/*
	 * A run of the whole suite, as plain pytest makes it, always counts. Nothing else could
	 * clear a test whose place in the order has changed.
	 */
	if (verdict->is_whole &&
	    (verdict->is_reversed ||
	     (!recording->is_reordered && g_hash_table_size(recording->turns) == 1)))
		return TRUE;
	return !verdict->has_pruned && (verdict->is_replay || !recording->is_reordered) &&
	       had_same_company(red, id, recording, tests);
}

/*
 * Returns the tests that stay failed although they have passed. Adds to `lesser` those that failed
 * in a run which does not repeat the earlier one, and so must not replace it.
 */
static GPtrArray *hold_failures(TiaMap *map, const TiaMap *before, const TiaVerdict *verdict,
				GHashTable *lesser)
{
	GPtrArray *doubted = g_ptr_array_new();
	g_autoptr(GHashTable) reds = last_failures(before);
	g_autoptr(GHashTable) tests = g_hash_table_size(reds) ? tia_map_tests_by_id(map) : NULL;
	for (guint i = 0; tests && i < before->tests->len; i++) {
		const TiaTest *old = tia_map_test(before, i);
		const TiaRedRun *red = g_hash_table_lookup(reds, old->id);
		TiaTest *test = red ? g_hash_table_lookup(tests, old->id) : NULL;
		if (!test)
			continue;
		gboolean passes_alone = (old->flags & TIA_TEST_PASSES_ALONE) != 0;
		if (test->status != TIA_TEST_PASSED) {
			test->flags |= old->flags & TIA_TEST_PASSES_ALONE;
			if (passes_alone && !has_repeated(red, old->id, verdict, tests))
				g_hash_table_add(lesser, (char *)test->id);
		} else if ((passes_alone || !(old->flags & TIA_TEST_MAY_BE_FIXED)) &&
			   !has_repeated(red, old->id, verdict, tests)) {
			test->status = TIA_TEST_FAILED;
			test->flags |= TIA_TEST_PASSES_ALONE;
			g_ptr_array_add(doubted, (char *)test->id);
		}
	}
	return doubted;
}

static TiaRedRun *add_red(TiaMap *map, TiaRedKind kind, TiaDigest options)
{
	gint64 last = map->reds->len ? tia_map_red(map, map->reds->len - 1)->time : 0;
	gint64 time = MAX(g_get_real_time(), MAX(last, map->green_time) + 1);
	return tia_map_add_red(map, &(TiaRedRun){.kind = kind, .time = time, .options = options});
}

static void add_failed_tests(TiaMap *map, const GPtrArray *ids, GHashTable *recorded,
			     GHashTable *lesser)
{
	TiaRedRun *red = NULL;
	for (guint i = 0; i < ids->len; i++) {
		const TiaTest *test = g_hash_table_lookup(recorded, ids->pdata[i]);
		if (test->status != TIA_TEST_FAILED || g_hash_table_contains(lesser, test->id))
			continue;
		red = red ? red : add_red(map, TIA_RED_TESTS, TIA_DIGEST_ABSENT);
		while (red->tests->len <= i)
			g_ptr_array_add(red->tests,
					(char *)tia_map_keep(map, ids->pdata[red->tests->len]));
		g_ptr_array_add(red->failed, red->tests->pdata[i]);
	}
}

static void add_failed_run(TiaMap *map, const TiaVerdict *verdict)
{
	const TiaMap *recorded = verdict->recording->map;
	gboolean is_part = verdict->was_selective &&
			   (tia_map_count_results(recorded) || verdict->recording->unfinished);
	TiaRedKind kind = is_part ? TIA_RED_PART : TIA_RED_SUITE;
	for (guint i = map->reds->len; i--;) {
		const TiaRedRun *old = tia_map_red(map, i);
		if (old->kind != TIA_RED_TESTS && old->kind <= kind &&
		    old->options == verdict->options &&
		    (!is_part || (verdict->is_thorough && !verdict->shard)))
			g_array_remove_index(map->reds, i);
	}
	TiaRedRun *red = add_red(map, kind, verdict->options);
	for (guint i = 0; is_part && i < recorded->tests->len; i++)
		if (tia_map_test(recorded, i)->status >= TIA_TEST_PASSED ||
		    *tia_map_test(recorded, i)->reason)
			g_ptr_array_add(red->tests,
					(char *)tia_map_keep(map, tia_map_test(recorded, i)->id));
}

static void remove_red(TiaMap *map, guint index)
{
	gint64 time = tia_map_red(map, index)->time;
	map->green_time = MAX(g_get_real_time(), MAX(map->green_time, time + 1));
	g_array_remove_index(map->reds, index);
}

/* Any run has the whole report, so no test has to run again to show whether that is mended. */
static void add_low_coverage(TiaMap *map, const TiaVerdict *verdict)
{
	for (guint i = map->reds->len; i--;)
		if (tia_map_red(map, i)->kind == TIA_RED_COVERAGE &&
		    tia_map_red(map, i)->options == verdict->options)
			g_array_remove_index(map->reds, i);
	add_red(map, TIA_RED_COVERAGE, verdict->options);
}

/* A file may fail to import only after another, so all are collected until all can be. */
static void settle_collection(TiaMap *map, const TiaVerdict *verdict)
{
	gboolean has_failed = verdict->recording->has_collection_error;
	for (guint i = map->reds->len; i--;) {
		if (tia_map_red(map, i)->kind != TIA_RED_FILES)
			continue;
		if (has_failed)
			g_array_remove_index(map->reds, i);
		else if (verdict->has_searched && !verdict->has_pruned)
			remove_red(map, i);
	}
	if (has_failed)
		add_red(map, TIA_RED_FILES, TIA_DIGEST_ABSENT);
}

/*
 * Clears the red runs that this green one has repeated. The plan has selected all of their tests,
 * of which a shard runs only its own.
 */
static void make_good(TiaMap *map, const TiaVerdict *verdict)
{
	for (guint i = map->reds->len; i--;) {
		TiaRedRun *red = tia_map_red(map, i);
		if (!tia_red_applies(red, verdict->options) || red->kind == TIA_RED_FILES ||
		    (red->kind == TIA_RED_SUITE && !verdict->is_whole))
			continue;
		if (red->kind == TIA_RED_COVERAGE && verdict->recording->lifted_threshold)
			continue;
		if (red->options != verdict->options) {
			red->needs_options |= !verdict->shard;
			continue;
		}
		for (guint j = red->tests->len; j--;)
			if (!verdict->shard || tia_shard_owns(verdict->shard, red->tests->pdata[j]))
				g_ptr_array_remove_index(red->tests, j);
		if (!red->tests->len)
			remove_red(map, i);
	}
}

GPtrArray *tia_red_conclude(TiaMap *map, const TiaMap *before, const TiaVerdict *verdict)
{
	if (before)
		tia_reds_merge(map, before);
	g_autoptr(GHashTable) lesser = id_set();
	GPtrArray *doubted = hold_failures(map, before, verdict, lesser);
	settle_collection(map, verdict);
	if (verdict->is_green && verdict->is_thorough)
		make_good(map, verdict);
	g_autoptr(GHashTable) recorded = tia_map_tests_by_id(verdict->recording->map);
	GHashTableIter each;
	g_hash_table_iter_init(&each, verdict->recording->turns);
	for (gpointer ids; g_hash_table_iter_next(&each, NULL, &ids);)
		add_failed_tests(map, ids, recorded, lesser);
	if (verdict->has_failed_whole)
		add_failed_run(map, verdict);
	if (verdict->recording->is_below_threshold)
		add_low_coverage(map, verdict);
	tia_reds_prune(map);
	return doubted;
}

GPtrArray *tia_red_sequence(const TiaMap *map, const GPtrArray *doubted)
{
	GPtrArray *sequence = g_ptr_array_new();
	g_autoptr(GHashTable) seen = id_set();
	for (guint i = 0; i < doubted->len; i++) {
		const GPtrArray *ids = tia_red_of_test(map, doubted->pdata[i])->tests;
		for (guint j = 0; j < ids->len; j++) {
			if (g_hash_table_add(seen, ids->pdata[j]))
				g_ptr_array_add(sequence, ids->pdata[j]);
			if (g_str_equal(ids->pdata[j], doubted->pdata[i]))
				break;
		}
	}
	return sequence;
}
