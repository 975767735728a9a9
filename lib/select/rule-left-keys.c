/*
 * What a test leaves in a cache such as Django's cannot be compared. So the tests that read a key
 * run whenever one that leaves it, or clears it away, is affected.
 */

#include "select/marking.h"

#include "git/key.h"

static gboolean changes_keys(const TiaFact *fact)
{
	return tia_fact_has_sign(fact, TIA_KEY_LEFT) || tia_fact_has_sign(fact, TIA_KEYS_CLEARED);
}

/* The keys that the affected tests leave or clear, each with the cause of such a test or NULL. */
typedef struct {
	GHashTable *keys; /* the empty one stands for any that a note withholds */
	gboolean are_cleared;
} Changed;

static void add_if_left(const Changed *changed, const TiaFact *fact, const TiaCause *cause)
{
	if (tia_fact_has_sign(fact, TIA_KEY_LEFT))
		g_hash_table_insert(changed->keys,
				    tia_token_find(fact->key) ? "" : (char *)fact->key + 1,
				    (gpointer)cause);
}

static void add_changed(Changed *changed, const TiaMap *map, const GPtrArray *facts,
			const TiaCause *cause)
{
	for (guint i = 0; i < facts->len; i++) {
		add_if_left(changed, facts->pdata[i], cause);
		if (changed->are_cleared || !tia_fact_has_sign(facts->pdata[i], TIA_KEYS_CLEARED))
			continue;
		changed->are_cleared = TRUE;
		for (guint j = 0; j < map->facts->len; j++)
			add_if_left(changed, tia_map_fact(map, j), cause);
	}
}

/* Returns whether a reader is new. */
static gboolean mark_readers(TiaMarking *marking, GHashTable *keys)
{
	gboolean has_any = FALSE;
	for (guint i = 0; g_hash_table_size(keys) && i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (!tia_fact_has_sign(fact, TIA_KEY_MET) || marking->facts[i].mask & TIA_HIT)
			continue;
		gpointer from = NULL;
		if (!g_hash_table_lookup_extended(keys, fact->key + 1, NULL, &from) &&
		    !g_hash_table_contains(keys, "") && !tia_token_find(fact->key))
			continue;
		marking->facts[i] = tia_hit(tia_cause_new(
			marking->causes, from, NULL, 0,
			"this test reads a key of the cache that a selected one leaves or clears"));
		marking->has_news = has_any = TRUE;
	}
	return has_any;
}

/* Such a test is as it was, and leaves what it did. */
static gboolean runs_only_for_others(const TiaMarking *marking, const TiaCause *const *causes,
				     guint test)
{
	return causes[test] && causes[test] == marking->company[test];
}

void tia_rule_left_keys(TiaMarking *marking, const TiaCause *const *causes)
{
	const TiaMap *map = marking->map;
	g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
	Changed changed = {keys, FALSE};
	g_autofree gboolean *changes = tia_map_sets_with(map, changes_keys);
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (!changes[test->deps] || runs_only_for_others(marking, causes, i) ||
		    !(tia_is_due(marking, causes, i) || tia_is_deleted(marking, i)))
			continue;
		g_autoptr(GPtrArray) facts = tia_map_facts(map, test->deps);
		add_changed(&changed, map, facts, causes[i]);
	}
	mark_readers(marking, keys);
}

gboolean tia_rule_keys_now_left(TiaMarking *marking, const TiaCause *const *causes,
				const TiaMap *recorded)
{
	g_autoptr(GHashTable) company = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < marking->map->tests->len; i++)
		if (runs_only_for_others(marking, causes, i))
			g_hash_table_add(company, (char *)tia_map_test(marking->map, i)->id);
	g_autofree gboolean *is_affected = g_new(gboolean, recorded->tests->len + 1);
	for (guint i = 0; i < recorded->tests->len; i++)
		is_affected[i] = !g_hash_table_contains(company, tia_map_test(recorded, i)->id);
	g_autoptr(GPtrArray) facts = tia_map_facts_of_tests(recorded, is_affected);
	g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
	add_changed(&(Changed){keys, FALSE}, marking->map, facts, NULL);
	return mark_readers(marking, keys);
}
