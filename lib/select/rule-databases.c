/*
 * Tests depend on the tables that a database's set-up has made, and not on how it made them. When a
 * change reaches the set-up, it is in doubt until a run shows which tables differ.
 */

#include "select/marking.h"

#include "git/key.h"

#include <string.h>

static gboolean is_table_of(const TiaFact *fact, const TiaFact *set_up)
{
	return fact->kind == TIA_FACT_TABLE && g_str_has_prefix(fact->key, set_up->key);
}

/* What follows the set-up's name: the use, and then the table. */
static const char *use_of(const TiaFact *table)
{
	const char *space = strchr(table->key, ' ');
	return space ? space + 1 : "";
}

static void mark_fact(TiaMarking *marking, guint index, const TiaCause *cause)
{
	marking->has_news |= tia_mark_add(&marking->facts[index], tia_hit(cause)) != 0;
	marking->has_other_database = TRUE;
}

static void mark_all_users(TiaMarking *marking, guint set_up, const char *why)
{
	const TiaCause **doubt = &marking->set_ups[set_up].doubt;
	mark_fact(marking, set_up, tia_cause_new(marking->causes, *doubt, NULL, 0, "%s", why));
	*doubt = NULL;
	marking->set_ups[set_up].is_settled = TRUE;
}

static const TiaCause *find_doubt(const TiaMarking *marking)
{
	TiaMark mark = marking->sets[marking->map->set_ups];
	tia_mark_add(&mark, tia_mark_only(marking->everyone, TIA_NAMERS));
	return tia_settle(marking, mark).cause;
}

/* For each set: whether it has that set-up, and whether it names one of its tables too. */
enum {
	HAS_SET_UP = 1 << 0,
	NAMES_TABLE = 1 << 1
};

static guint8 *find_users(const TiaMarking *marking, const TiaFact *set_up)
{
	const TiaMap *map = marking->map;
	guint8 *facts = g_new0(guint8, map->facts->len);
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		facts[i] = fact == set_up ? HAS_SET_UP
			   : is_table_of(fact, set_up) && *use_of(fact) != TIA_TABLES_REST
				   ? NAMES_TABLE
				   : 0;
	}
	guint8 *sets = g_new0(guint8, tia_map_count_sets(map));
	for (TiaSetId set = 1; set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		for (guint i = 0; i < count && tia_dep_kind(deps[i]) != TIA_DEP_UNIT; i++)
			sets[set] |= (tia_dep_kind(deps[i]) == TIA_DEP_SET
					      ? sets
					      : facts)[tia_dep_index(deps[i])];
	}
	g_free(facts);
	return sets;
}

/* One that names a table is sure to set it up, as a skipped one is not. */
static void select_a_user(TiaMarking *marking, guint set_up, const TiaCause **causes)
{
	const TiaMap *map = marking->map;
	g_autofree guint8 *users = find_users(marking, tia_map_fact(map, set_up));
	guint best = 0, best_rank = 0;
	gboolean has_pass = FALSE;
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		guint use = users[test->deps] | users[map->session];
		if (!(use & HAS_SET_UP) || test->status == TIA_TEST_EXCLUDED ||
		    tia_is_deleted(marking, i))
			continue;
		gboolean runs = causes[i] || (test->status != TIA_TEST_PASSED && !test->excuse);
		guint rank = 1 + (use & NAMES_TABLE) + runs;
		has_pass |= !runs;
		if (rank > best_rank) {
			best = i;
			best_rank = rank;
		}
	}
	if (has_pass && !causes[best] &&
	    (tia_map_test(map, best)->status == TIA_TEST_PASSED || tia_map_test(map, best)->excuse))
		causes[best] =
			tia_cause_new(marking->causes, marking->set_ups[set_up].doubt, NULL, 0,
				      "this test sets the database up, for its tables to be "
				      "compared");
}

void tia_rule_set_ups(TiaMarking *marking, const TiaCause **causes)
{
	const TiaCause *doubt = find_doubt(marking);
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		TiaSetUp *set_up = &marking->set_ups[i];
		if (fact->kind != TIA_FACT_SET_UP || set_up->is_settled ||
		    !(doubt || fact->value == TIA_DIGEST_UNKNOWN))
			continue;
		if (!set_up->doubt)
			set_up->doubt = doubt ? doubt
					      : tia_cause_new(marking->causes, NULL, NULL, 0,
							      "the database's set-up has changed");
		if (marking->settings->compares_tables)
			select_a_user(marking, i, causes);
		else
			mark_all_users(marking, i,
				       "the database may differ; git tia run finds out where");
	}
}

/* "KIND key" -> its fact, or NULL if the recording has it with several values. */
static GHashTable *index_facts(const TiaMap *recorded)
{
	GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < recorded->facts->len; i++) {
		TiaFact *fact = tia_map_fact(recorded, i);
		if (fact->kind != TIA_FACT_SET_UP && fact->kind != TIA_FACT_TABLE)
			continue;
		char *key = g_strdup(fact->key);
		g_hash_table_insert(index, key, g_hash_table_contains(index, key) ? NULL : fact);
	}
	return index;
}

static const TiaCause *differs(TiaMarking *marking, const TiaFact *table, const TiaCause *doubt)
{
	const char *use = use_of(table);
	if (tia_token_find(use))
		return tia_cause_new(marking->causes, doubt, NULL, 0,
				     "the note withholds what the database held; " TIA_KEY_HINT);
	if (!*use || !use[1])
		return tia_cause_new(marking->causes, doubt, NULL, 0,
				     "the database differs after its set-up");
	TiaCause *cause = tia_cause_new(marking->causes, doubt, NULL, 0,
					"the table %s, or one that it leads to, differs after the "
					"database's set-up",
					use + 1);
	cause->is_private = TRUE;
	return cause;
}

static void compare(TiaMarking *marking, guint set_up, GHashTable *now)
{
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (!is_table_of(fact, tia_map_fact(marking->map, set_up)))
			continue;
		const TiaFact *made = g_hash_table_lookup(now, fact->key);
		if (!made || made->value != fact->value)
			mark_fact(marking, i,
				  differs(marking, fact, marking->set_ups[set_up].doubt));
	}
	marking->set_ups[set_up] = (TiaSetUp){.is_settled = TRUE};
}

/* The test that was to set it up may be among those. */
static gboolean has_unfinished_test(const TiaMap *recorded)
{
	for (guint i = 0; i < recorded->tests->len; i++)
		if (tia_map_test(recorded, i)->status == TIA_TEST_PENDING &&
		    *tia_map_test(recorded, i)->reason)
			return TRUE;
	return FALSE;
}

void tia_rule_made_tables(TiaMarking *marking, const TiaMap *recorded)
{
	g_autoptr(GHashTable) now = index_facts(recorded);
	for (guint i = 0; i < marking->map->facts->len; i++) {
		if (!marking->set_ups[i].doubt)
			continue;
		if (recorded->set_ups &&
		    g_hash_table_contains(now, tia_map_fact(marking->map, i)->key))
			compare(marking, i, now);
		else if (!has_unfinished_test(recorded))
			mark_all_users(marking, i, "the database was not set up as before");
	}
}

static gboolean is_left(const TiaFact *fact)
{
	return fact->kind == TIA_FACT_ROWS &&
	       (*fact->key == TIA_ROWS_ADDED || *fact->key == TIA_ROWS_REMOVED);
}

static char *identity_of(const TiaFact *left)
{
	return g_strdup_printf("%" G_GUINT64_FORMAT " %s", (guint64)left->value, left->key);
}

static GHashTable *left_rows_of(const TiaMap *map)
{
	GHashTable *all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < map->facts->len; i++)
		if (is_left(tia_map_fact(map, i)))
			g_hash_table_add(all, identity_of(tia_map_fact(map, i)));
	return all;
}

/* Unless `others` has that fact too, adds its table. */
static void add_if_unknown(GHashTable *tables, const TiaFact *fact, GHashTable *others)
{
	g_autofree char *identity = is_left(fact) ? identity_of(fact) : NULL;
	if (identity && *fact->key && !g_hash_table_contains(others, identity))
		g_hash_table_add(tables, (char *)fact->key + 1);
}

/* A later test may rely on the rows that an earlier one used to leave. */
static void add_no_longer_left(GHashTable *tables, const TiaMarking *marking,
			       const TiaMap *recorded)
{
	g_autoptr(GHashTable) now = left_rows_of(recorded);
	g_autoptr(GHashTable) tests = tia_map_tests_by_id(recorded);
	g_autofree gboolean *leaves = tia_map_sets_with(marking->map, is_left);
	for (guint i = 0; i < marking->map->tests->len; i++) {
		const TiaTest *test = tia_map_test(marking->map, i);
		const TiaTest *again = g_hash_table_lookup(tests, test->id);
		if (!leaves[test->deps] ||
		    !(tia_is_deleted(marking, i) || (again && again->status >= TIA_TEST_PASSED)))
			continue;
		g_autoptr(GPtrArray) facts = tia_map_facts(marking->map, test->deps);
		for (guint j = 0; j < facts->len; j++)
			if (*((const TiaFact *)facts->pdata[j])->key == TIA_ROWS_ADDED)
				add_if_unknown(tables, facts->pdata[j], now);
	}
}

gboolean tia_rule_left_rows(TiaMarking *marking, const TiaMap *recorded)
{
	g_autoptr(GHashTable) tables = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) before = left_rows_of(marking->map);
	for (guint i = 0; i < recorded->facts->len; i++)
		add_if_unknown(tables, tia_map_fact(recorded, i), before);
	add_no_longer_left(tables, marking, recorded);
	gboolean has_any = FALSE;
	for (guint i = 0; g_hash_table_size(tables) && i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind != TIA_FACT_ROWS ||
		    (*fact->key != TIA_ROWS_MET && *fact->key != TIA_ROWS_JOINED))
			continue;
		gboolean is_withheld = tia_token_find(fact->key) != NULL;
		if (!is_withheld && !g_hash_table_contains(tables, fact->key + 1))
			continue;
		TiaCause *cause = tia_cause_new(marking->causes, NULL, NULL, 0,
						"a test now leaves other rows in %s",
						is_withheld ? "a table" : fact->key + 1);
		cause->is_private = TRUE;
		mark_fact(marking, i, cause);
		has_any = TRUE;
	}
	return has_any;
}
