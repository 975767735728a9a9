/*
 * A test that uses a table, or a key of a cache, may pass only because the tests that leave
 * something there did not run. So those run with it, unless it only inserts, as it did before.
 */

#include "select/marking.h"

#include "git/key.h"

#include <string.h>

/* What the tests that run do. */
typedef struct {
	GHashTable *met;   /* the keys of the facts that say which tables and keys they use */
	GHashTable *added; /* the values of those that say which rows they leave */
} Uses;

static gboolean is_leaving(const TiaFact *fact)
{
	return tia_fact_has_sign(fact, TIA_ROWS_ADDED) || tia_fact_has_sign(fact, TIA_KEY_LEFT);
}

static gboolean is_clearing(const TiaFact *fact)
{
	return tia_fact_has_sign(fact, TIA_KEYS_CLEARED);
}

static gboolean is_reading_key(const TiaFact *fact)
{
	return tia_fact_has_sign(fact, TIA_KEY_MET);
}

static gboolean has_candidates(const TiaMap *map)
{
	for (guint i = 0; i < map->facts->len; i++)
		if (is_leaving(tia_map_fact(map, i)) || is_clearing(tia_map_fact(map, i)))
			return TRUE;
	return FALSE;
}

static Uses uses_new(void)
{
	return (Uses){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		      g_hash_table_new(g_int64_hash, g_int64_equal)};
}

static void uses_clear(Uses *uses)
{
	g_hash_table_unref(uses->met);
	g_hash_table_unref(uses->added);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Uses, uses_clear)

static void add_facts(const Uses *uses, const GPtrArray *facts)
{
	for (guint i = 0; i < facts->len; i++) {
		const TiaFact *fact = facts->pdata[i];
		if (fact->kind != TIA_FACT_ROWS)
			continue;
		if (*fact->key == TIA_ROWS_MET || *fact->key == TIA_KEY_MET)
			g_hash_table_add(uses->met, g_strdup(fact->key));
		else if (*fact->key == TIA_ROWS_ADDED && !tia_token_find(fact->key))
			g_hash_table_add(uses->added, (gpointer)&fact->value);
	}
}

static gboolean is_met(const Uses *uses, const TiaFact *left)
{
	if (tia_token_find(left->key))
		return g_hash_table_size(uses->met) > 0;
	gboolean is_rows = *left->key == TIA_ROWS_ADDED;
	/* A shared fixture leaves its rows whichever of its tests run. */
	if (is_rows && g_hash_table_contains(uses->added, &left->value))
		return FALSE;
	g_autofree char *met =
		g_strdup_printf("%c%s", is_rows ? TIA_ROWS_MET : TIA_KEY_MET, left->key + 1);
	return g_hash_table_contains(uses->met, met);
}

static gboolean is_needed(const Uses *uses, const GPtrArray *facts)
{
	for (guint i = 0; i < facts->len; i++)
		if (is_leaving(facts->pdata[i]) && is_met(uses, facts->pdata[i]))
			return TRUE;
	return FALSE;
}

static gboolean can_join(const TiaMarking *marking, guint test)
{
	return tia_map_test(marking->map, test)->status != TIA_TEST_EXCLUDED &&
	       !tia_is_deleted(marking, test);
}

/* Returns whether any other test has to run. */
static gboolean mark_leavers(TiaMarking *marking, const gboolean *runs, const Uses *uses)
{
	const TiaMap *map = marking->map;
	if (!g_hash_table_size(uses->met))
		return FALSE;
	g_autofree gboolean *leaves = tia_map_sets_with(map, is_leaving);
	gboolean has_any = FALSE;
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (!leaves[test->deps] || runs[i] || marking->company[i] || !can_join(marking, i))
			continue;
		g_autoptr(GPtrArray) own = tia_map_facts(map, test->deps);
		if (!is_needed(uses, own))
			continue;
		marking->company[i] = tia_cause_new(
			marking->causes, NULL, NULL, 0,
			"a selected test uses a table or a key in which this one leaves something");
		marking->has_news = has_any = TRUE;
		add_facts(uses, own);
	}
	return has_any;
}

/* Whether a test that runs reads a key which some test leaves. */
static gboolean meets_left_key(const TiaMarking *marking, const Uses *uses)
{
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind != TIA_FACT_ROWS)
			continue;
		/* rule-left-keys.c has marked it, perhaps for a test that is new. */
		gboolean is_marked = is_reading_key(fact) && marking->facts[i].mask & TIA_HIT;
		if (is_marked || (*fact->key == TIA_KEY_LEFT && is_met(uses, fact)))
			return TRUE;
	}
	return FALSE;
}

/* The id of a test's class or file. */
static char *group_of(const TiaTest *test)
{
	const char *name = g_strrstr_len(test->id, (gssize)strcspn(test->id, "["), "::");
	return g_strndup(test->id, name ? name - test->id : 0);
}

/*
 * Such a test may count on another to clear the cache in between. The tests of a class or a file
 * run in a row, so the last that clears it is enough, and the last before each reader.
 */
static gboolean mark_clearers(TiaMarking *marking, const gboolean *runs)
{
	const TiaMap *map = marking->map;
	g_autofree gboolean *clears = tia_map_sets_with(map, is_clearing);
	g_autofree gboolean *reads = tia_map_sets_with(map, is_reading_key);
	g_autoptr(GHashTable) cleared =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	gboolean has_any = FALSE;
	for (guint i = map->tests->len; i--;) {
		const TiaTest *test = tia_map_test(map, i);
		if (!(clears[test->deps] || reads[test->deps]) || !can_join(marking, i))
			continue;
		g_autofree char *group = group_of(test);
		if (clears[test->deps] && g_hash_table_add(cleared, g_strdup(group)) && !runs[i] &&
		    !marking->company[i]) {
			marking->company[i] = tia_cause_new(marking->causes, NULL, NULL, 0,
							    "this test clears the cache, where a "
							    "selected one may meet what is left");
			marking->has_news = has_any = TRUE;
		}
		if (reads[test->deps] && runs[i])
			g_hash_table_remove(cleared, group);
	}
	return has_any;
}

static gboolean mark_company(TiaMarking *marking, const gboolean *runs, const Uses *uses)
{
	gboolean has_any = mark_leavers(marking, runs, uses);
	return (meets_left_key(marking, uses) && mark_clearers(marking, runs)) || has_any;
}

static gboolean *find_due(const TiaMarking *marking, const TiaCause *const *causes)
{
	gboolean *is_due = g_new(gboolean, marking->map->tests->len + 1);
	for (guint i = 0; i < marking->map->tests->len; i++)
		is_due[i] = tia_is_due(marking, causes, i);
	return is_due;
}

void tia_rule_leavers(TiaMarking *marking, const TiaCause *const *causes)
{
	if (!has_candidates(marking->map))
		return;
	g_autofree gboolean *runs = find_due(marking, causes);
	g_autoptr(GPtrArray) facts = tia_map_facts_of_tests(marking->map, runs);
	g_auto(Uses) uses = uses_new();
	add_facts(&uses, facts);
	mark_company(marking, runs, &uses);
}

static gboolean is_insertion(const TiaFact *fact)
{
	return tia_fact_has_sign(fact, TIA_ROWS_JOINED);
}

static gboolean is_same_insertion(gconstpointer fact, gconstpointer other)
{
	return is_insertion(fact) &&
	       g_str_equal(((const TiaFact *)fact)->key, ((const TiaFact *)other)->key);
}

static void add_new_insertions(const Uses *uses, const TiaMap *map, const TiaMap *recorded)
{
	g_autoptr(GHashTable) known = tia_map_tests_by_id(map);
	g_autofree gboolean *inserts = tia_map_sets_with(recorded, is_insertion);
	for (guint i = 0; i < recorded->tests->len; i++) {
		const TiaTest *test = tia_map_test(recorded, i);
		if (!inserts[test->deps])
			continue;
		const TiaTest *old = g_hash_table_lookup(known, test->id);
		g_autoptr(GPtrArray) now = tia_map_facts(recorded, test->deps);
		g_autoptr(GPtrArray) before =
			old ? tia_map_facts(map, old->deps) : g_ptr_array_new();
		for (guint j = 0; j < now->len; j++) {
			const TiaFact *fact = now->pdata[j];
			if (is_insertion(fact) && !g_ptr_array_find_with_equal_func(
							  before, fact, is_same_insertion, NULL))
				g_hash_table_add(uses->met, g_strdup_printf("%c%s", TIA_ROWS_MET,
									    fact->key + 1));
		}
	}
}

gboolean tia_rule_leavers_now_met(TiaMarking *marking, const TiaCause *const *causes,
				  const TiaMap *recorded)
{
	if (!has_candidates(marking->map))
		return FALSE;
	g_autofree gboolean *runs = find_due(marking, causes);
	g_autoptr(GHashTable) ran = tia_map_tests_by_id(recorded);
	for (guint i = 0; i < marking->map->tests->len; i++) {
		const TiaTest *again = g_hash_table_lookup(ran, tia_map_test(marking->map, i)->id);
		runs[i] |= again && again->status >= TIA_TEST_PASSED;
	}
	g_autoptr(GPtrArray) facts = tia_map_facts_of_tests(recorded, NULL);
	g_auto(Uses) uses = uses_new();
	add_facts(&uses, facts);
	add_new_insertions(&uses, marking->map, recorded);
	return mark_company(marking, runs, &uses);
}
