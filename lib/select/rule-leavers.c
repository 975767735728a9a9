/*
 * A test that newly uses a table, or a key of a cache, may pass only because the tests that leave
 * something there did not run.
 */

#include "select/marking.h"

/* Where more tests leave something, the suite is taken to be written for that. */
#define MAX_LEAVERS 20

static gboolean is_leaving(const TiaFact *fact)
{
	return fact->kind == TIA_FACT_ROWS &&
	       (*fact->key == TIA_ROWS_ADDED || *fact->key == TIA_KEY_LEFT);
}

/* The key of the fact of those that meet what this one leaves. */
static char *meeting_of(const TiaFact *left)
{
	char sign = *left->key == TIA_ROWS_ADDED ? TIA_ROWS_MET : TIA_KEY_MET;
	return g_strdup_printf("%c%s", sign, left->key + 1);
}

/* As by a shared fixture, whichever of its tests have run. */
static gboolean was_left_again(const TiaFact *fact, const TiaMap *recorded)
{
	for (guint i = 0; *fact->key == TIA_ROWS_ADDED && i < recorded->facts->len; i++) {
		const TiaFact *again = tia_map_fact(recorded, i);
		if (again->kind == fact->kind && again->value == fact->value)
			return TRUE;
	}
	return FALSE;
}

/* The key of a meeting -> GArray of the indexes of the tests that leave it, and have not run. */
static GHashTable *find_absent_leavers(const TiaMap *map, const TiaMap *recorded)
{
	g_autoptr(GHashTable) ran = tia_map_tests_by_id(recorded);
	GHashTable *leavers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						    (GDestroyNotify)g_array_unref);
	g_autofree gboolean *leaves = tia_map_sets_with(map, is_leaving);
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		const TiaTest *again = g_hash_table_lookup(ran, test->id);
		if (!leaves[test->deps] || (again && again->status >= TIA_TEST_PASSED))
			continue;
		g_autoptr(GPtrArray) facts = tia_map_facts(map, test->deps);
		for (guint j = 0; j < facts->len; j++) {
			if (!is_leaving(facts->pdata[j]))
				continue;
			g_autofree char *meeting = meeting_of(facts->pdata[j]);
			GArray *tests = g_hash_table_lookup(leavers, meeting);
			if ((tests && tests->len > MAX_LEAVERS) ||
			    was_left_again(facts->pdata[j], recorded))
				continue;
			if (!tests)
				g_hash_table_insert(leavers, g_steal_pointer(&meeting),
						    tests = g_array_new(FALSE, FALSE, sizeof i));
			g_array_append_val(tests, i);
		}
	}
	return leavers;
}

static gboolean has_fact(const TiaMap *map, const TiaTest *test, const char *key)
{
	g_autoptr(GPtrArray) facts = test ? tia_map_facts(map, test->deps) : NULL;
	for (guint i = 0; facts && i < facts->len; i++) {
		const TiaFact *fact = facts->pdata[i];
		if (fact->kind == TIA_FACT_ROWS && g_str_equal(fact->key, key))
			return TRUE;
	}
	return FALSE;
}

static gboolean mark_leavers(TiaMarking *marking, const GArray *tests)
{
	gboolean has_any = FALSE;
	for (guint i = 0; i < tests->len; i++) {
		const TiaCause **cause = &marking->company[g_array_index(tests, guint, i)];
		has_any |= !*cause;
		*cause = tia_cause_new(marking->causes, NULL, NULL, 0,
				       "a test now uses a table or a key in which this one leaves "
				       "something");
	}
	marking->has_news |= has_any;
	return has_any;
}

gboolean tia_rule_leavers(TiaMarking *marking, const TiaMap *recorded)
{
	g_autoptr(GHashTable) known = tia_map_tests_by_id(marking->map);
	g_autoptr(GHashTable) leavers = find_absent_leavers(marking->map, recorded);
	gboolean has_any = FALSE;
	for (guint i = 0; g_hash_table_size(leavers) && i < recorded->tests->len; i++) {
		const TiaTest *test = tia_map_test(recorded, i);
		g_autoptr(GPtrArray) facts = tia_map_facts(recorded, test->deps);
		for (guint j = 0; j < facts->len; j++) {
			const TiaFact *fact = facts->pdata[j];
			const GArray *tests = fact->kind == TIA_FACT_ROWS
						      ? g_hash_table_lookup(leavers, fact->key)
						      : NULL;
			if (tests && tests->len <= MAX_LEAVERS &&
			    !has_fact(marking->map, g_hash_table_lookup(known, test->id),
				      fact->key))
				has_any |= mark_leavers(marking, tests);
		}
	}
	return has_any;
}
