#include "static/cache.h"

#include <string.h>

#define SPARE_ENTRIES 1000

struct TiaCache {
	TiaDatabase *database;
	const char *reader;
	GHashTable *results; /* key -> GBytes */
	GHashTable *used;    /* keys */
	GPtrArray *fresh;    /* keys that are not stored yet */
};

/* The suffix decides how content is read. */
static char *key_of(const TiaTreeEntry *entry)
{
	return g_strconcat(entry->blob, strrchr(entry->path, '.'), NULL);
}

TiaCache *tia_cache_open(TiaDatabase *database, const char *reader)
{
	TiaCache *cache = g_new(TiaCache, 1);
	*cache = (TiaCache){database, reader,
			    g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)g_bytes_unref),
			    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
			    g_ptr_array_new_with_free_func(g_free)};
	tia_database_run(database,
			 "CREATE TABLE IF NOT EXISTS readings (reader TEXT, key TEXT, result BLOB,"
			 " PRIMARY KEY (reader, key))",
			 "");
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		database, "SELECT key, result FROM readings WHERE reader = ?", "t", reader);
	while (tia_database_next(database, row)) {
		GBytes *result = tia_database_checked(row, 1);
		if (result)
			g_hash_table_insert(cache->results, g_strdup(tia_database_text(row, 0)),
					    result);
	}
	return cache;
}

GBytes *tia_cache_get(TiaCache *cache, const TiaTreeEntry *entry)
{
	char *key = key_of(entry);
	g_hash_table_add(cache->used, key);
	return g_hash_table_lookup(cache->results, key);
}

GBytes *tia_cache_put(TiaCache *cache, const TiaTreeEntry *entry, GBytes *result)
{
	g_hash_table_insert(cache->results, key_of(entry), result);
	g_ptr_array_add(cache->fresh, key_of(entry));
	return result;
}

static void forget_unused(TiaCache *cache)
{
	GHashTableIter each;
	gpointer key;
	for (g_hash_table_iter_init(&each, cache->results);
	     g_hash_table_iter_next(&each, &key, NULL);)
		if (!g_hash_table_contains(cache->used, key))
			tia_database_run(cache->database,
					 "DELETE FROM readings WHERE reader = ? AND key = ?", "tt",
					 cache->reader, key);
}

void tia_cache_close(TiaCache *cache)
{
	if (cache->fresh->len && tia_database_run(cache->database, "BEGIN IMMEDIATE", "")) {
		for (guint i = 0; i < cache->fresh->len; i++)
			tia_database_run(
				cache->database, "REPLACE INTO readings VALUES (?, ?, ?)", "ttc",
				cache->reader, cache->fresh->pdata[i],
				g_hash_table_lookup(cache->results, cache->fresh->pdata[i]));
		if (g_hash_table_size(cache->results) >
		    2 * g_hash_table_size(cache->used) + SPARE_ENTRIES)
			forget_unused(cache);
		tia_database_run(cache->database, "COMMIT", "");
	}
	g_ptr_array_unref(cache->fresh);
	g_hash_table_unref(cache->used);
	g_hash_table_unref(cache->results);
	g_free(cache);
}
