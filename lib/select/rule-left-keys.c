/*
 * What a test leaves in a cache such as Django's cannot be compared. So the tests that read a key
 * run whenever one that leaves it does.
 */

#include "select/marking.h"

#include "git/key.h"

static gboolean is_left_key(const TiaFact *fact)
{
	return fact->kind == TIA_FACT_ROWS && *fact->key == TIA_KEY_LEFT;
}

static void add_if_left(GHashTable *keys, const TiaFact *fact, const TiaCause *cause)
{
	/* The empty name stands for one that a note withholds. */
	if (is_left_key(fact))
		g_hash_table_insert(keys, tia_token_find(fact->key) ? "" : (char *)fact->key + 1,
				    (gpointer)cause);
}

/* `keys` has the cause of the test that leaves each, or NULL. Returns whether a reader is new. */
static gboolean mark_readers(TiaMarking *marking, GHashTable *keys)
{
	gboolean has_any = FALSE;
	for (guint i = 0; g_hash_table_size(keys) && i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind != TIA_FACT_ROWS || *fact->key != TIA_KEY_MET ||
		    marking->facts[i].mask & TIA_HIT)
			continue;
		gpointer from = NULL;
		if (!g_hash_table_lookup_extended(keys, fact->key + 1, NULL, &from) &&
		    !g_hash_table_contains(keys, "") && !tia_token_find(fact->key))
			continue;
		marking->facts[i] = tia_hit(tia_cause_new(
			marking->causes, from, NULL, 0,
			"this test reads a key that a selected one leaves in the cache"));
		marking->has_news = has_any = TRUE;
	}
	return has_any;
}

void tia_rule_left_keys(TiaMarking *marking, const TiaCause *const *causes)
{
	const TiaMap *map = marking->map;
	g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree gboolean *leaves = tia_map_sets_with(map, is_left_key);
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		gboolean is_due =
			test->status == TIA_TEST_FAILED || test->status == TIA_TEST_PENDING;
		if (!leaves[test->deps] || !(causes[i] || is_due || marking->is_deleted[i]))
			continue;
		g_autoptr(GPtrArray) facts = tia_map_facts(map, test->deps);
		for (guint j = 0; j < facts->len; j++)
			add_if_left(keys, facts->pdata[j], causes[i]);
	}
	mark_readers(marking, keys);
}

gboolean tia_rule_keys_now_left(TiaMarking *marking, const TiaMap *recorded)
{
	g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < recorded->facts->len; i++)
		add_if_left(keys, tia_map_fact(recorded, i), NULL);
	return mark_readers(marking, keys);
}
