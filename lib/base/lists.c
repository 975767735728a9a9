#include "base/lists.h"

GHashTable *tia_lists_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *tia_lists_at(GHashTable *lists, const char *key)
{
	GPtrArray *list = g_hash_table_lookup(lists, key);
	if (!list)
		g_hash_table_insert(lists, g_strdup(key), list = g_ptr_array_new());
	return list;
}
