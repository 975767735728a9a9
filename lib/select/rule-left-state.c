/* What the tests of a run have newly left behind selects the tests that can come upon it. */

#include "select/marking.h"

#include "base/path.h"
#include "select/left-state.h"

#include <stdlib.h>
#include <string.h>

/* The moves of a generator. */
#define ADVANCES TIA_DETAIL "+"
#define SEEDS TIA_DETAIL "="
/* Names, as in git_tia/folders.py and git_tia/left_objects.py. */
#define FOLDER "/"
#define GENERATOR "the random generator"
#define MAX_KNOWN_PLACES 2

void tia_rule_written_facts(TiaMarking *marking, const GArray *written)
{
	for (guint i = 0; i < written->len; i++) {
		guint index = g_array_index(written, guint, i);
		const TiaCause *cause =
			tia_cause_new(marking->causes, NULL, tia_map_fact(marking->map, index)->key,
				      0, "was written while the tests ran");
		marking->has_news |= tia_mark_add(&marking->facts[index], tia_hit(cause)) != 0;
	}
}

/* `session` has the facts that were read before any test could set it, or is NULL. */
static void mark_variable(TiaMarking *marking, const GPtrArray *session, const char *name,
			  TiaMark mark)
{
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind == TIA_FACT_VARIABLE &&
		    (g_pattern_match_simple(fact->key, name) ||
		     g_str_equal(fact->key, TIA_VARIABLE_NAMES)) &&
		    !(session && g_ptr_array_find((GPtrArray *)session, fact, NULL)))
			marking->has_news |= tia_mark_add(&marking->facts[i], mark) != 0;
	}
}

void tia_rule_variable(TiaMarking *marking, const char *name, TiaMark mark)
{
	mark_variable(marking, NULL, name, mark);
}

/* Marks the facts of that kind whose keys are `key`, or start with it. Returns whether any does. */
static gboolean mark_users(TiaMarking *marking, const GPtrArray *session, TiaFactKind kind,
			   const char *key, gboolean is_start, TiaMark mark)
{
	gboolean has_any = FALSE;
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind != kind ||
		    !(is_start ? g_str_has_prefix(fact->key, key) : g_str_equal(fact->key, key)) ||
		    g_ptr_array_find((GPtrArray *)session, fact, NULL))
			continue;
		marking->has_news |= tia_mark_add(&marking->facts[i], mark) != 0;
		has_any = TRUE;
	}
	return has_any;
}

/* Returns whether the map knows what was left changed. */
static gboolean mark_left(TiaMarking *marking, const GPtrArray *session, const TiaFact *left)
{
	const char *detailed;
	g_autofree char *path = tia_touched_path(left->key, &detailed);
	if (!path || g_str_equal(detailed, FOLDER))
		return FALSE;
	g_autofree char *name = g_strndup(detailed, strcspn(detailed, TIA_DETAIL));
	gboolean is_folder = g_str_equal(name, FOLDER);
	if (*path && !is_folder && tia_map_find_file(marking->map, path) == TIA_NO_FILE)
		return FALSE;
	TiaCause *cause =
		tia_cause_new(marking->causes, NULL, *path ? path : NULL, 0,
			      "%s is now left changed by a test", is_folder ? "the folder" : name);
	cause->is_private = is_folder || left->flags & TIA_FACT_PRIVATE_KEY;
	TiaMark mark = tia_hit(cause);
	g_autofree char *users = g_strconcat(path, ":", name, is_folder ? "" : ADVANCES, NULL);
	gboolean has_users =
		mark_users(marking, session, TIA_FACT_TOUCHES, users, !is_folder, mark);
	if (is_folder)
		return mark_users(marking, session, TIA_FACT_LIST, path, FALSE, mark) || has_users;
	if (*path)
		tia_mark_symbol(marking, tia_module_at(marking, path), name, mark);
	else if (*name == '$')
		mark_variable(marking, session, detailed + 1, mark);
	else if (g_str_equal(name, GENERATOR))
		return has_users;
	else
		tia_mark_add(&marking->everyone, mark);
	return TRUE;
}

static gboolean is_move(const TiaFact *fact)
{
	return fact->kind == TIA_FACT_TOUCHES &&
	       (strstr(fact->key, ADVANCES) || strstr(fact->key, SEEDS));
}

/* Adds each move of a test to the table, or takes it out if the other map has put it there. */
static void toggle_moves(GHashTable *moves, const TiaMap *map, const TiaTest *test)
{
	g_autoptr(GPtrArray) facts = tia_map_facts(map, test->deps);
	for (guint i = 0; i < facts->len; i++) {
		TiaFact *fact = facts->pdata[i];
		if (!is_move(fact))
			continue;
		g_autofree char *key = g_strconcat(test->id, "\n", fact->key, NULL);
		if (!g_hash_table_remove(moves, key))
			g_hash_table_insert(moves, g_steal_pointer(&key), fact);
	}
}

/* A generator's state rests on all tests before, so each test's own move is what is compared. */
static void add_other_moves(GHashTable *changes, const TiaMarking *marking, const TiaMap *recorded)
{
	g_autoptr(GHashTable) moves = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) ran = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree gboolean *now = tia_map_sets_with(recorded, is_move);
	g_autofree gboolean *before = tia_map_sets_with(marking->map, is_move);
	for (guint i = 0; i < recorded->tests->len; i++) {
		const TiaTest *test = tia_map_test(recorded, i);
		if (test->status == TIA_TEST_PASSED || test->status == TIA_TEST_FAILED)
			g_hash_table_add(ran, (char *)test->id);
		if (now[test->deps])
			toggle_moves(moves, recorded, test);
	}
	for (guint i = 0; i < marking->map->tests->len; i++) {
		const TiaTest *test = tia_map_test(marking->map, i);
		if (before[test->deps] &&
		    (tia_is_deleted(marking, i) || g_hash_table_contains(ran, test->id)))
			toggle_moves(moves, marking->map, test);
	}
	GHashTableIter each;
	g_hash_table_iter_init(&each, moves);
	for (TiaFact *fact; g_hash_table_iter_next(&each, NULL, (gpointer *)&fact);)
		g_hash_table_insert(changes, (char *)fact->key, fact);
}

/* The place without its value, if the project spells it. Else 0. */
static guint64 spelled_place_of(const char *key)
{
	guint64 place = tia_place_in(key);
	return place & TIA_PLACE_SPELLED
		       ? place & ((1U << TIA_PLACE_VALUE_SHIFT) - 1) & ~TIA_PLACE_WIDELY_HELD
		       : 0;
}

/*
 * Whether tests have always changed that global in many places, as they do a cache, or have left
 * many values in one that the project spells. What is there at the end depends on the tests that
 * ran.
 */
static gboolean is_in_flux(gpointer key, gpointer left, gpointer before)
{
	const GPtrArray *known = before;
	const char *detail = strstr(key, TIA_DETAIL);
	if (!detail || is_move(left) || strstr(key, ":" FOLDER TIA_DETAIL))
		return FALSE;
	guint places = 0;
	for (guint i = 0; i < known->len; i++) {
		const TiaFact *fact = known->pdata[i];
		places += fact->kind == TIA_FACT_TOUCHES &&
			  strncmp(fact->key, key, detail + 1 - (const char *)key) == 0 &&
			  spelled_place_of(fact->key) == spelled_place_of(key);
	}
	return places > MAX_KNOWN_PLACES;
}

/*
 * Only some of the globals that hold a widely held object are listed, and not always the same. How
 * many hold it depends on what a run imports.
 */
static gboolean is_known_under_another_name(gpointer key, gpointer left, gpointer before)
{
	const GPtrArray *known = before;
	const char *detail = strstr(key, TIA_DETAIL);
	if (!detail || is_move(left))
		return FALSE;
	guint64 place = tia_place_in(key);
	int length = (int)(detail + 1 - (const char *)key);
	g_autofree char *other = g_strdup_printf("%.*s%" G_GINT64_MODIFIER "x", length,
						 (const char *)key, place ^ TIA_PLACE_WIDELY_HELD);
	for (guint i = 0; i < known->len; i++) {
		const TiaFact *fact = known->pdata[i];
		if (fact->kind == TIA_FACT_TOUCHES &&
		    (g_str_equal(fact->key, other) ||
		     (place & TIA_PLACE_WIDELY_HELD && g_str_has_suffix(fact->key, detail))))
			return TRUE;
	}
	return FALSE;
}

GHashTable *tia_find_new_left_state(const TiaMap *map, const TiaMap *recorded)
{
	GHashTable *changes = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) now = tia_map_facts(recorded, recorded->session);
	for (guint i = 0; i < now->len; i++) {
		TiaFact *fact = now->pdata[i];
		if (fact->kind == TIA_FACT_TOUCHES)
			g_hash_table_insert(changes, (char *)fact->key, fact);
	}
	g_autoptr(GPtrArray) before = tia_map_facts(map, map->session);
	for (guint i = 0; i < before->len; i++) {
		const TiaFact *fact = before->pdata[i];
		if (fact->kind == TIA_FACT_TOUCHES)
			g_hash_table_remove(changes, fact->key);
	}
	g_hash_table_foreach_remove(changes, is_in_flux, before);
	g_hash_table_foreach_remove(changes, is_known_under_another_name, before);
	return changes;
}

gboolean tia_rule_left_state(TiaMarking *marking, const TiaMap *recorded)
{
	g_autoptr(GHashTable) changes = tia_find_new_left_state(marking->map, recorded);
	g_autoptr(GPtrArray) before = tia_map_facts(marking->map, marking->map->session);
	add_other_moves(changes, marking, recorded);
	guint count;
	g_autofree gpointer *keys = g_hash_table_get_keys_as_array(changes, &count);
	qsort(keys, count, sizeof *keys, tia_compare_strings);
	gboolean has_any = FALSE;
	for (guint i = 0; i < count; i++)
		has_any |= mark_left(marking, before, g_hash_table_lookup(changes, keys[i]));
	return has_any;
}
