#include "store/local-maps.h"

#include "map/codec.h"

#define MAPS_KEPT "12"

static void add_version(GArray *versions, const char *path, TiaDigest digest)
{
	guint64 version = (guint64)g_str_hash(path) << 32 ^ digest;
	g_array_append_val(versions, version);
}

static int compare_versions(gconstpointer a, gconstpointer b)
{
	return (*(const guint64 *)a > *(const guint64 *)b) -
	       (*(const guint64 *)a < *(const guint64 *)b);
}

static GBytes *manifest_of(GArray *versions)
{
	g_array_sort(versions, compare_versions);
	gsize size = versions->len * sizeof(guint64);
	return g_bytes_new_take(g_array_free(versions, FALSE), size);
}

GBytes *tia_manifest_of_tree(const TiaTree *tree)
{
	GArray *versions = g_array_new(FALSE, FALSE, sizeof(guint64));
	for (guint i = 0; i < tree->entries->len; i++)
		add_version(versions, tia_tree_at(tree, i)->path, tia_tree_at(tree, i)->digest);
	return manifest_of(versions);
}

GBytes *tia_manifest_of_map(const TiaMap *map)
{
	GArray *versions = g_array_new(FALSE, FALSE, sizeof(guint64));
	for (guint i = 0; i < map->files->len; i++)
		if (tia_map_file(map, i)->flags & TIA_FILE_LISTED)
			add_version(versions, tia_map_file(map, i)->path,
				    tia_map_file(map, i)->digest);
	return manifest_of(versions);
}

guint tia_manifest_distance(GBytes *a, GBytes *b)
{
	const guint64 *left = g_bytes_get_data(a, NULL);
	const guint64 *right = g_bytes_get_data(b, NULL);
	gsize n_left = g_bytes_get_size(a) / sizeof(guint64);
	gsize n_right = g_bytes_get_size(b) / sizeof(guint64);
	gsize shared = 0;
	for (gsize i = 0, j = 0; i < n_left && j < n_right;) {
		int order = compare_versions(&left[i], &right[j]);
		shared += !order;
		i += order <= 0;
		j += order >= 0;
	}
	return n_left + n_right - 2 * shared;
}

static gint64 environment_of(const TiaMap *map)
{
	TiaDigest sum = 0;
	for (guint i = 0; i < map->facts->len; i++)
		if (tia_map_fact(map, i)->kind == TIA_FACT_OPTIONS ||
		    tia_map_fact(map, i)->kind == TIA_FACT_PYTHON)
			sum += tia_map_fact(map, i)->value;
	return (gint64)sum;
}

void tia_maps_keep(TiaDatabase *database, const char *profile, const TiaMap *map, const char *head,
		   const char *notes)
{
	g_autoptr(GBytes) manifest = tia_manifest_of_map(map);
	g_autoptr(GBytes) data = tia_map_encode(map);
	gint64 environment = environment_of(map);
	gboolean is_stored =
		tia_database_run(database, "BEGIN IMMEDIATE", "") &&
		tia_database_run(
			database,
			"DELETE FROM maps WHERE profile = ? AND environment = ? AND manifest = ?",
			"tib", profile, environment, manifest) &&
		tia_database_run(database, "INSERT INTO maps VALUES (NULL, ?, ?, ?, ?, ?, ?)",
				 "tttibb", profile, head, notes ? notes : "", environment, manifest,
				 data) &&
		tia_database_run(
			database,
			"DELETE FROM maps WHERE id IN (SELECT id FROM maps WHERE profile = ?"
			" ORDER BY id DESC LIMIT -1 OFFSET " MAPS_KEPT ")",
			"t", profile);
	tia_database_run(database, is_stored ? "COMMIT" : "ROLLBACK", "");
}

void tia_maps_touch(TiaDatabase *database, const TiaKeptMap *kept)
{
	if (!kept->is_newest)
		tia_database_run(database,
				 "UPDATE maps SET id = (SELECT max(id) + 1 FROM maps) WHERE id = ?",
				 "i", kept->id);
}

static int compare_distances(gconstpointer a, gconstpointer b)
{
	return (int)((const TiaKeptMap *)a)->distance - (int)((const TiaKeptMap *)b)->distance;
}

GArray *tia_maps_list(TiaDatabase *database, const char *profile, GBytes *manifest)
{
	GArray *maps = g_array_new(FALSE, FALSE, sizeof(TiaKeptMap));
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		database,
		"SELECT id, head, notes, manifest FROM maps WHERE profile = ? ORDER BY id DESC",
		"t", profile);
	while (tia_database_next(database, row)) {
		g_autoptr(GBytes) files = tia_database_bytes(row, 3);
		TiaKeptMap kept = {.id = sqlite3_column_int64(row, 0),
				   .is_newest = !maps->len,
				   .distance = tia_manifest_distance(files, manifest)};
		g_strlcpy(kept.head, tia_database_text(row, 1), sizeof kept.head);
		g_strlcpy(kept.notes, tia_database_text(row, 2), sizeof kept.notes);
		g_array_append_val(maps, kept);
	}
	g_array_sort(maps, compare_distances);
	return maps;
}

TiaMap *tia_maps_load(TiaDatabase *database, gint64 id, gsize *size)
{
	g_autoptr(sqlite3_stmt) row =
		tia_database_query(database, "SELECT data FROM maps WHERE id = ?", "i", id);
	if (!tia_database_next(database, row))
		return NULL;
	const void *start = sqlite3_column_blob(row, 0);
	*size = sqlite3_column_bytes(row, 0);
	g_autoptr(GBytes) data = g_bytes_new_static(start, *size);
	return tia_map_decode(data, TRUE, NULL);
}
