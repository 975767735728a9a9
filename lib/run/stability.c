#include "run/stability.h"

static void add_set(const TiaMap *map, TiaSetId set, GHashTable *seen, GArray *queue)
{
	g_autoptr(GArray) deps = tia_map_expand(map, set);
	for (guint i = 0; i < deps->len; i++)
		if (g_hash_table_add(seen, GUINT_TO_POINTER(g_array_index(deps, TiaDep, i) + 1)))
			g_array_append_val(queue, g_array_index(deps, TiaDep, i));
}

static char *name_of(const TiaMap *map, TiaDep dep)
{
	guint index = tia_dep_index(dep);
	if (tia_dep_kind(dep) == TIA_DEP_FACT)
		return g_strdup_printf("%d %s", tia_map_fact(map, index)->kind,
				       tia_map_fact(map, index)->key);
	const TiaFile *file = tia_map_file(map, tia_map_unit(map, index)->file);
	return g_strdup_printf("%s:%u", file->path, index - file->first_unit);
}

/* The names of the code and inputs in some sets, and of those that filled the caches they use. */
static GHashTable *evidence_of(const TiaMap *map, const GArray *sets)
{
	GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(TiaDep));
	for (guint i = 0; i < sets->len; i++)
		add_set(map, g_array_index(sets, TiaSetId, i), seen, queue);
	for (guint i = 0; i < queue->len; i++) {
		TiaDep dep = g_array_index(queue, TiaDep, i);
		if (tia_dep_kind(dep) == TIA_DEP_UNIT)
			add_set(map, tia_map_unit(map, tia_dep_index(dep))->fills, seen, queue);
		if (tia_dep_kind(dep) == TIA_DEP_UNIT ||
		    tia_map_fact(map, tia_dep_index(dep))->kind <= TIA_FACT_LIST)
			g_hash_table_add(names, name_of(map, dep));
	}
	return names;
}

/* Whichever test comes first runs these on behalf of all, so they do not make it unstable. */
static GHashTable *shared_evidence(const TiaMap *map)
{
	g_autoptr(GArray) sets = g_array_new(FALSE, FALSE, sizeof(TiaSetId));
	g_autoptr(GPtrArray) memos = g_ptr_array_new();
	g_array_append_val(sets, map->session);
	g_array_append_val(sets, map->set_ups);
	for (guint i = 0; i < map->units->len; i++) {
		const TiaMapUnit *unit = tia_map_unit(map, i);
		if (unit->context)
			g_array_append_val(sets, unit->context);
		if (!(unit->shape.flags & TIA_UNIT_MEMO) && !unit->fills)
			continue;
		g_array_append_val(sets, unit->fills);
		g_ptr_array_add(memos, name_of(map, tia_dep(TIA_DEP_UNIT, i)));
	}
	GHashTable *names = evidence_of(map, sets);
	for (guint i = 0; i < memos->len; i++)
		g_hash_table_add(names, memos->pdata[i]);
	return names;
}

static GHashTable *evidence_of_test(const TiaMap *map, const TiaTest *test)
{
	g_autoptr(GArray) sets = g_array_new(FALSE, FALSE, sizeof(TiaSetId));
	g_array_append_val(sets, test->deps);
	return evidence_of(map, sets);
}

static gboolean has_more(GHashTable *names, GHashTable *others, GHashTable *shared)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, names);
	for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);)
		if (!g_hash_table_contains(others, name) && !g_hash_table_contains(shared, name))
			return TRUE;
	return FALSE;
}

GPtrArray *tia_mark_unstable(TiaMap *map, const TiaMap *again)
{
	GPtrArray *unstable = g_ptr_array_new();
	g_autoptr(GHashTable) repeats = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < again->tests->len; i++)
		g_hash_table_insert(repeats, (char *)tia_map_test(again, i)->id,
				    tia_map_test(again, i));
	g_autoptr(GHashTable) shared = shared_evidence(map);
	for (guint i = 0; i < map->tests->len; i++) {
		TiaTest *test = tia_map_test(map, i);
		const TiaTest *repeat = g_hash_table_lookup(repeats, test->id);
		test->is_unstable = !repeat || repeat->status != test->status;
		if (!test->is_unstable) {
			g_autoptr(GHashTable) first = evidence_of_test(map, test);
			g_autoptr(GHashTable) second = evidence_of_test(again, repeat);
			test->is_unstable =
				has_more(first, second, shared) || has_more(second, first, shared);
		}
		if (test->is_unstable)
			g_ptr_array_add(unstable, (char *)test->id);
	}
	return unstable;
}
