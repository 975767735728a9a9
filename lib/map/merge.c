#include "map/merge.h"

#include "map/red.h"
#include "map/traces.h"
#include "map/transfer.h"

#include <string.h>

static gboolean has_same_units(const TiaMap *a, const TiaFile *in_a, const TiaMap *b,
			       const TiaFile *in_b)
{
	for (guint i = 0; i < MIN(in_a->n_units, in_b->n_units); i++)
		if (memcmp(tia_map_unit(a, in_a->first_unit + i)->shape.prints,
			   tia_map_unit(b, in_b->first_unit + i)->shape.prints,
			   TIA_N_PRINTS * sizeof(TiaDigest)) != 0)
			return FALSE;
	return in_a->n_units == in_b->n_units || !(in_a->flags & in_b->flags & TIA_FILE_LOADED);
}

/* Pairs the next files of both maps. A file that one of them lacks is paired with NULL. */
static gboolean next_pair(const TiaMap *const maps[2], guint at[2], const TiaFile *pair[2])
{
	for (int side = 0; side < 2; side++)
		pair[side] = at[side] < maps[side]->files->len ? tia_map_file(maps[side], at[side])
							       : NULL;
	int order = pair[0] && pair[1] ? strcmp(pair[0]->path, pair[1]->path) : 0;
	if (order)
		pair[order < 0] = NULL;
	at[0] += pair[0] != NULL;
	at[1] += pair[1] != NULL;
	return pair[0] || pair[1];
}

static gboolean files_agree(const TiaMap *a, const TiaMap *b)
{
	const TiaFile *pair[2];
	guint at[2] = {0, 0};
	while (next_pair((const TiaMap *const[]){a, b}, at, pair)) {
		if (pair[0] && pair[1]) {
			if (pair[0]->digest != pair[1]->digest ||
			    !has_same_units(a, pair[0], b, pair[1]))
				return FALSE;
		} else if ((pair[0] ? pair[0] : pair[1])->flags & TIA_FILE_LISTED) {
			return FALSE;
		}
	}
	return TRUE;
}

static gboolean sessions_agree(const TiaMap *a, const TiaMap *b)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (const TiaMap *const *map = (const TiaMap *const[]){a, b, NULL}; *map; map++) {
		g_autoptr(GPtrArray) facts = tia_map_facts(*map, (*map)->session);
		for (guint i = 0; i < facts->len; i++) {
			TiaFact *fact = facts->pdata[i];
			char *key = g_strdup_printf("%d %s", fact->kind, fact->key);
			const TiaFact *other = g_hash_table_lookup(seen, key);
			g_hash_table_replace(seen, key, fact);
			if (other && other->value != fact->value &&
			    !tia_kind_is_of_database(fact->kind))
				return FALSE;
		}
	}
	return TRUE;
}

gboolean tia_map_agree(const TiaMap *a, const TiaMap *b)
{
	return a->is_outdated == b->is_outdated && files_agree(a, b) && sessions_agree(a, b);
}

static gboolean is_collected(const TiaFile *file)
{
	return file && (file->flags & (TIA_FILE_TESTS | TIA_FILE_UNCOLLECTED)) == TIA_FILE_TESTS;
}

static guint merged_flags(const TiaFile *first, const TiaFile *second, TiaMergeRule rule)
{
	guint flags = first->flags | second->flags;
	if (rule == TIA_MERGE_RUN) {
		/* What the run saw replaces what was known. */
		if (first->flags & TIA_FILE_LOADED)
			flags &= first->flags | ~(TIA_FILE_RAISED | TIA_FILE_UNCOMPILED);
		if (first->flags & TIA_FILE_TESTS)
			flags &= first->flags | ~(TIA_FILE_UNCOLLECTED | TIA_FILE_UNPROVEN_SKIP);
		return flags;
	}
	if (is_collected(first) || is_collected(second))
		flags &= ~TIA_FILE_UNCOLLECTED;
	if (first->flags & second->flags & TIA_FILE_LOADED)
		flags &= (first->flags & second->flags) | ~TIA_FILE_UNCOMPILED;
	return flags;
}

static void merge_files(TiaTransfer *const sides[2], TiaMergeRule rule)
{
	const TiaFile *pair[2];
	guint at[2] = {0, 0};
	while (next_pair((const TiaMap *const[]){sides[0]->from, sides[1]->from}, at, pair)) {
		int lead =
			!pair[0] || (pair[1] && pair[1]->flags & ~pair[0]->flags & TIA_FILE_LOADED);
		TiaFile *file = tia_transfer_file(sides[lead], pair[lead]);
		const TiaFile *other = pair[!lead];
		if (!other)
			continue;
		file->flags = merged_flags(pair[0], pair[1], rule);
		if (!*file->module)
			file->module = tia_map_keep(sides[0]->to, other->module);
		if (has_same_units(sides[0]->from, pair[0], sides[1]->from, pair[1]) &&
		    other->digest == file->digest)
			for (guint i = 0; i < other->n_units; i++)
				sides[!lead]->units[other->first_unit + i] = file->first_unit + i;
		else
			file->digest = TIA_DIGEST_UNKNOWN;
	}
}

/* Which map's slots the merged map gets: 0 for the first, 1 for the second. */
static int leader_of(const TiaMap *first, const TiaMap *second, TiaMergeRule rule)
{
	if (rule == TIA_MERGE_RUN || first->awaits_survey != second->awaits_survey)
		return rule == TIA_MERGE_RUN || first->awaits_survey;
	return !first->slots && !first->awaits_survey;
}

/* Whether a map's tests passed with other slots than those of `leader`, and so may not count. */
static gboolean lags_behind(const TiaMap *map, const TiaMap *leader)
{
	return map != leader && map->awaits_survey &&
	       !(leader->awaits_survey && map->slots && leader->slots &&
		 g_bytes_equal(map->slots, leader->slots));
}

static gboolean is_void(const TiaTest *test, gboolean lags)
{
	return lags && (test->status == TIA_TEST_PASSED || test->excuse);
}

static TiaTest *add_test(TiaTransfer *side, const TiaTest *test, gboolean lags)
{
	TiaTest *added = tia_transfer_test(side, test);
	if (added && is_void(test, lags)) {
		added->status = TIA_TEST_PENDING;
		added->reason = "passed before a change to what imports build";
		added->excuse = 0;
	}
	return added;
}

/* A failure from before a change says nothing against a pass after it. */
static guint rank(const TiaTest *test)
{
	gboolean is_past = test->status == TIA_TEST_FAILED &&
			   (test->flags & (TIA_TEST_MAY_BE_FIXED | TIA_TEST_PASSES_ALONE)) ==
				   TIA_TEST_MAY_BE_FIXED;
	return is_past ? 2 * TIA_TEST_PASSED - 1 : 2 * test->status;
}

static gboolean first_counts(const TiaTest *first, const TiaTest *second, TiaMergeRule rule,
			     const gboolean lags[2])
{
	if (is_void(first, lags[0]) || is_void(second, lags[1]))
		return !is_void(first, lags[0]);
	if (rule == TIA_MERGE_PEERS)
		return rank(first) >= rank(second);
	/* A run lists the tests that it left alone as pending, with no reason. */
	if (first->status == TIA_TEST_PENDING)
		return rule == TIA_MERGE_RUN && *first->reason && second->status != TIA_TEST_FAILED;
	return first->status != TIA_TEST_EXCLUDED || second->status != TIA_TEST_PASSED;
}

/* Whether `map` knows all the tests of a file, so that any other no longer exists. */
static gboolean has_collected(const TiaMap *map, const char *path)
{
	guint file = tia_map_find_file(map, path);
	return file != TIA_NO_FILE && is_collected(tia_map_file(map, file));
}

/* Two passes of the same content have run the same lines, and only one may have measured them. */
static void take_trace(TiaTest *merged, const TiaTransfer *side, const TiaTest *other,
		       gboolean lags)
{
	if (other && !side->drops_traces && !lags && !tia_trace_is_known(merged->trace) &&
	    tia_trace_is_known(other->trace) && merged->status == TIA_TEST_PASSED &&
	    other->status == TIA_TEST_PASSED)
		merged->trace = tia_map_keep_trace(side->to, other->trace);
}

/* Keeps the second map's order, so that a note differs little from the one before. */
static void merge_tests(TiaTransfer *const sides[2], TiaMergeRule rule)
{
	const TiaMap *first = sides[0]->from;
	const TiaMap *second = sides[1]->from;
	g_autoptr(GHashTable) unpaired = tia_map_tests_by_id(first);
	const TiaMap *leader = sides[leader_of(first, second, rule)]->from;
	const gboolean lags[2] = {lags_behind(first, leader), lags_behind(second, leader)};
	for (guint i = 0; i < second->tests->len; i++) {
		const TiaTest *test = tia_map_test(second, i);
		const TiaFile *file = tia_map_file(second, test->file);
		const TiaTest *rival = g_hash_table_lookup(unpaired, test->id);
		g_hash_table_remove(unpaired, test->id);
		if (!rival && (rule == TIA_MERGE_RUN || !is_collected(file)) &&
		    has_collected(first, file->path))
			continue;
		TiaTest *merged = rival && first_counts(rival, test, rule, lags)
					  ? add_test(sides[0], rival, lags[0])
					  : add_test(sides[1], test, lags[1]);
		take_trace(merged, sides[0], rival, lags[0]);
		take_trace(merged, sides[1], test, lags[1]);
		merged->is_unstable = test->is_unstable || (rival && rival->is_unstable);
		merged->flags |= (test->flags | (rival ? rival->flags : 0)) & TIA_TEST_PRIVATE_ID;
		merged->micros = merged->micros ? merged->micros : test->micros;
	}
	for (guint i = 0; i < first->tests->len; i++) {
		const TiaTest *test = tia_map_test(first, i);
		const TiaFile *file = tia_map_file(first, test->file);
		if (g_hash_table_contains(unpaired, test->id) &&
		    (rule == TIA_MERGE_RUN || is_collected(file) ||
		     !has_collected(second, file->path)))
			add_test(sides[0], test, lags[0]);
	}
}

TiaMap *tia_map_merge(const TiaMap *first, const TiaMap *second, TiaMergeRule rule)
{
	TiaMap *merged = tia_map_new();
	g_autoptr(TiaTransfer) from_first = tia_transfer_new(first, merged);
	g_autoptr(TiaTransfer) from_second = tia_transfer_new(second, merged);
	TiaTransfer *const sides[2] = {from_first, from_second};
	from_second->drops_traces =
		first->measured.tool && !tia_measured_alike(&first->measured, &second->measured);
	merge_files(sides, rule);
	for (int side = 1; side >= 0; side--) {
		tia_transfer_session(sides[side]);
		tia_transfer_contexts(sides[side]);
	}
	merge_tests(sides, rule);
	tia_map_copy_slots(merged, sides[leader_of(first, second, rule)]->from);
	tia_reds_prune(merged);
	if (rule == TIA_MERGE_NEWER)
		merged->measured.is_default = first->measured.is_default;
	/* A run has looked for those lines since the other map was made. */
	if (rule != TIA_MERGE_RUN && (first->measured.is_judged || second->measured.is_judged))
		merged->measured.departed = NULL;
	merged->is_outdated = first->is_outdated && second->is_outdated;
	merged->awaits_discovery = first->awaits_discovery && second->awaits_discovery;
	return merged;
}
