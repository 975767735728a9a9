#include "run/slot-paths.h"

#include "base/digest.h"

#include <string.h>

#define SAMPLES_KEPT "8"

/* One of those that lib/recorder/slots.c writes: a letter, a name with its NUL, and a digest. */
typedef struct {
	const char *start, *next, *end;
} Record;

static Record before_first(GBytes *bytes)
{
	gsize size;
	const char *data = g_bytes_get_data(bytes, &size);
	return (Record){NULL, data, size ? data + size : data};
}

static gboolean advance(Record *record)
{
	while (record->next < record->end && *record->next == 'E')
		record->next++;
	const char *nul = record->next < record->end
				  ? memchr(record->next + 1, '\0', record->end - record->next - 1)
				  : NULL;
	if (!nul || (gsize)(record->end - nul) <= sizeof(guint64))
		return FALSE;
	record->start = record->next;
	record->next = nul + 1 + sizeof(guint64);
	return TRUE;
}

static void append(GByteArray *kept, Record *record)
{
	if (record->start)
		g_byte_array_append(kept, (const guint8 *)record->start,
				    record->next - record->start);
	record->start = NULL;
}

static gint64 key_of(GBytes *slots)
{
	return (gint64)tia_digest_bytes(g_bytes_get_data(slots, NULL), g_bytes_get_size(slots));
}

void tia_slot_paths_keep(TiaDatabase *database, GBytes *slots, GBytes *answer)
{
	GByteArray *kept = g_byte_array_new();
	Record owner = {0}, slot = {0};
	for (Record record = before_first(answer); advance(&record);) {
		if (*record.start == 'W') {
			append(kept, &owner);
			append(kept, &slot);
			append(kept, &record);
		} else if (*record.start != 'P') {
			*(*record.start == 'O' ? &owner : &slot) = record;
		}
	}
	g_autoptr(GBytes) data = g_byte_array_free_to_bytes(kept);
	tia_database_run(database, "REPLACE INTO ways VALUES (?, ?, ?)", "iib", key_of(slots),
			 g_get_real_time(), data);
	tia_database_run(database,
			 "DELETE FROM ways WHERE key IN (SELECT key FROM ways ORDER BY time DESC"
			 " LIMIT -1 OFFSET " SAMPLES_KEPT ")",
			 "");
}

/* Path -> digest, at the last stage that has it. NULL if that map's are not kept. */
static GHashTable *paths_of(TiaDatabase *database, GBytes *slots, const char *owner,
			    const char *slot)
{
	g_autoptr(sqlite3_stmt) row =
		slots ? tia_database_query(database, "SELECT data FROM ways WHERE key = ?", "i",
					   key_of(slots))
		      : NULL;
	g_autoptr(GBytes) data =
		row && tia_database_next(database, row) ? tia_database_bytes(row, 0) : NULL;
	if (!data)
		return NULL;
	GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	gboolean is_owner = FALSE, is_slot = FALSE;
	for (Record record = before_first(data); advance(&record);) {
		const char *name = record.start + 1;
		if (*record.start == 'O')
			is_owner = g_str_equal(name, owner);
		else if (*record.start != 'W')
			is_slot = g_str_equal(name, slot);
		else if (is_owner && is_slot)
			g_hash_table_insert(
				paths, g_strdup(name),
				g_memdup2(record.next - sizeof(guint64), sizeof(guint64)));
	}
	return paths;
}

static gboolean differs(GHashTable *was, GHashTable *now, const char *path)
{
	const guint64 *old = g_hash_table_lookup(was, path), *new = g_hash_table_lookup(now, path);
	return !old || !new || *old != *new;
}

char *tia_slot_paths_compare(TiaDatabase *database, GBytes *before, GBytes *after,
			     const char *owner, const char *slot)
{
	g_autoptr(GHashTable) was = paths_of(database, before, owner, slot);
	g_autoptr(GHashTable) now = paths_of(database, after, owner, slot);
	if (!was || !now || !g_hash_table_size(was) || !g_hash_table_size(now))
		return NULL;
	g_autoptr(GList) paths =
		g_list_sort(g_list_concat(g_hash_table_get_keys(was), g_hash_table_get_keys(now)),
			    (GCompareFunc)strcmp);
	const char *found = NULL;
	for (const GList *each = paths; each; each = each->next) {
		if (!differs(was, now, each->data) ||
		    (found && !g_str_has_prefix(each->data, found)))
			continue;
		found = each->data;
		/* All that lies in a new item is new. */
		if (!g_hash_table_contains(was, found) || !g_hash_table_contains(now, found))
			break;
	}
	return g_strdup(found);
}
