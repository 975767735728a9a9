#include "map/red.h"

gboolean tia_red_applies(const TiaRedRun *red, TiaDigest options)
{
	return red->kind != TIA_RED_TESTS && (!red->needs_options || red->options == options);
}

gboolean tia_map_has_failure(const TiaMap *map)
{
	for (guint i = 0; i < map->tests->len; i++)
		if (tia_map_test(map, i)->status == TIA_TEST_FAILED)
			return TRUE;
	return FALSE;
}

gboolean tia_map_is_red(const TiaMap *map)
{
	for (guint i = 0; i < map->reds->len; i++)
		if (!tia_map_red(map, i)->needs_options)
			return TRUE;
	return tia_map_has_failure(map);
}

const TiaRedRun *tia_red_of_test(const TiaMap *map, const char *id)
{
	for (guint i = map->reds->len; i--;)
		if (g_ptr_array_find_with_equal_func(tia_map_red(map, i)->failed, id, g_str_equal,
						     NULL))
			return tia_map_red(map, i);
	return NULL;
}

static void keep_only(GPtrArray *ids, GHashTable *wanted)
{
	guint kept = 0;
	for (guint i = 0; i < ids->len; i++)
		if (g_hash_table_contains(wanted, ids->pdata[i]))
			ids->pdata[kept++] = ids->pdata[i];
	g_ptr_array_set_size(ids, (gint)kept);
}

static TiaRedRun *red_at(const TiaMap *map, gint64 time)
{
	for (guint i = 0; i < map->reds->len; i++)
		if (tia_map_red(map, i)->time == time)
			return tia_map_red(map, i);
	return NULL;
}

static void copy_ids(TiaMap *map, GPtrArray *to, const GPtrArray *from)
{
	for (guint i = 0; i < from->len; i++)
		g_ptr_array_add(to, (char *)tia_map_keep(map, from->pdata[i]));
}

/* Each shard clears its own tests from a red run, so only those that both still list remain. */
static void reconcile(TiaRedRun *own, const TiaRedRun *other)
{
	own->needs_options |= other->needs_options;
	if (own->kind != TIA_RED_PART)
		return;
	g_autoptr(GHashTable) left = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < other->tests->len; i++)
		g_hash_table_add(left, other->tests->pdata[i]);
	keep_only(own->tests, left);
}

static int compare_times(gconstpointer a, gconstpointer b)
{
	gint64 first = ((const TiaRedRun *)a)->time;
	gint64 second = ((const TiaRedRun *)b)->time;
	return (first > second) - (first < second);
}

static gboolean is_made_good(const TiaRedRun *red, const TiaMap *by)
{
	return red->kind != TIA_RED_TESTS && red->time < by->green_time && !red_at(by, red->time);
}

void tia_reds_merge(TiaMap *to, const TiaMap *from)
{
	for (guint i = to->reds->len; i--;)
		if (is_made_good(tia_map_red(to, i), from))
			g_array_remove_index(to->reds, i);
	for (guint i = 0; i < from->reds->len; i++) {
		const TiaRedRun *red = tia_map_red(from, i);
		TiaRedRun *own = red_at(to, red->time);
		if (own) {
			reconcile(own, red);
		} else if (!is_made_good(red, to)) {
			own = tia_map_add_red(to, red);
			copy_ids(to, own->tests, red->tests);
			copy_ids(to, own->failed, red->failed);
		}
	}
	g_array_sort(to->reds, compare_times);
	to->green_time = MAX(to->green_time, from->green_time);
}

void tia_reds_prune(TiaMap *map)
{
	if (!map->reds->len)
		return;
	g_autoptr(GHashTable) known = tia_map_tests_by_id(map);
	g_autoptr(GHashTable) failing = g_hash_table_new(g_str_hash, g_str_equal);
	/* A shard has the failed tests of the others as pending. */
	for (guint i = 0; i < map->tests->len; i++)
		if (tia_map_test(map, i)->status != TIA_TEST_PASSED)
			g_hash_table_add(failing, (char *)tia_map_test(map, i)->id);
	/* From the newest, since only a test's last failure counts. */
	for (guint i = map->reds->len; i--;) {
		TiaRedRun *red = tia_map_red(map, i);
		keep_only(red->tests, known);
		keep_only(red->failed, failing);
		for (guint j = 0; j < red->failed->len; j++)
			g_hash_table_remove(failing, red->failed->pdata[j]);
		if (red->kind == TIA_RED_TESTS ? !red->failed->len
					       : red->kind == TIA_RED_PART && !red->tests->len)
			g_array_remove_index(map->reds, i);
	}
}

static void rename_ids(GPtrArray *list, GHashTable *ids)
{
	for (guint i = 0; i < list->len; i++) {
		gpointer renamed = g_hash_table_lookup(ids, list->pdata[i]);
		list->pdata[i] = renamed ? renamed : list->pdata[i];
	}
}

void tia_reds_rename(TiaMap *map, GHashTable *ids)
{
	for (guint i = 0; i < map->reds->len; i++) {
		rename_ids(tia_map_red(map, i)->tests, ids);
		rename_ids(tia_map_red(map, i)->failed, ids);
	}
}
