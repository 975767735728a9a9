#include "run/read-files.h"

#include "base/path.h"
#include "base/strings.h"

#include <string.h>

typedef struct {
	guint flags;
	const char *module;
} Role;

/* Path -> Role. */
typedef GHashTable Census;

static Role *give(Census *census, const char *path, guint flags)
{
	if (!*path || !tia_path_is_inside(path) ||
	    (flags & TIA_FILE_LOADED && !g_str_has_suffix(path, ".py")))
		return NULL;
	Role *role = g_hash_table_lookup(census, path);
	if (!role)
		g_hash_table_insert(census, g_strdup(path), role = g_new0(Role, 1));
	role->flags |= flags;
	return role;
}

static void note_role(const char *type, const json_t *record, gpointer data)
{
	static const struct {
		const char *type;
		guint flags;
	} roles[] = {
		{"module", TIA_FILE_LOADED},
		{"resident", TIA_FILE_RESIDENT},
		{"raised", TIA_FILE_RAISED},
		{"rewritten", TIA_FILE_REWRITTEN},
		{"plugin", TIA_FILE_PLUGIN},
		{"collection", TIA_FILE_TESTS},
		{"uncollectable", TIA_FILE_TESTS | TIA_FILE_UNCOLLECTED},
	};
	Census *census = data;
	for (gsize i = 0; i < G_N_ELEMENTS(roles); i++) {
		Role *role = g_str_equal(type, roles[i].type)
				     ? give(census, tia_record_text(record, 1), roles[i].flags)
				     : NULL;
		if (role && !role->module && g_str_equal(type, "module"))
			role->module = tia_record_text(record, 2);
	}
	const json_t *ids = g_str_equal(type, "due") ? json_array_get(record, 1) : NULL;
	for (gsize i = 0; i < json_array_size(ids); i++) {
		g_autofree char *path = tia_path_of_test(tia_record_text(ids, i));
		give(census, path, TIA_FILE_TESTS);
	}
}

static void note_code(gpointer number G_GNUC_UNUSED, gpointer value, gpointer census)
{
	const TiaSighting *sighting = value;
	if (g_strv_contains(TIA_STRV("function", "lambda", "runs"), sighting->kind))
		give(census, sighting->key, TIA_FILE_LOADED);
}

static void note_log(gpointer name G_GNUC_UNUSED, gpointer value, gpointer census)
{
	const TiaLog *log = value;
	tia_log_each_note(log, note_role, census);
	g_hash_table_foreach(log->sightings, note_code, census);
}

static void add_file(TiaReading *reading, const char *path, const Role *role)
{
	TiaSnapshot *snapshot = reading->snapshot;
	TiaDigest digest = role->flags == TIA_FILE_LISTED
				   ? tia_tree_find(snapshot->tree, path)->digest
				   : tia_snapshot_observe(snapshot, TIA_FACT_READ, path);
	if (!digest)
		return;
	guint flags = role->flags;
	/* Only a whole collection shows which tests a file has. */
	if (flags & TIA_FILE_TESTS &&
	    (reading->options->splits_files || !reading->recording->is_complete))
		flags |= TIA_FILE_UNCOLLECTED;
	const TiaOutline *outline =
		flags & TIA_FILE_LOADED ? tia_snapshot_outline(snapshot, path) : NULL;
	guint index = tia_map_add_file(reading->map, path, digest, flags);
	tia_map_file(reading->map, index)->module =
		tia_map_keep(reading->map, role->module ? role->module : "");
	for (guint i = 0; outline && i < outline->n_units; i++)
		tia_map_add_unit(reading->map, &outline->units[i].shape);
}

void tia_read_files(TiaReading *reading)
{
	g_autoptr(GHashTable) roles =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	const TiaTree *tree = reading->snapshot->tree;
	for (guint i = 0; i < tree->entries->len; i++)
		give(roles, tia_tree_at(tree, i)->path, TIA_FILE_LISTED);
	g_hash_table_foreach(reading->logs, note_log, roles);

	guint count;
	g_autofree gpointer *paths = g_hash_table_get_keys_as_array(roles, &count);
	qsort(paths, count, sizeof *paths, tia_compare_strings);
	g_autoptr(GPtrArray) sources = g_ptr_array_new();
	for (guint i = 0; i < count; i++)
		if (((const Role *)g_hash_table_lookup(roles, paths[i]))->flags & TIA_FILE_LOADED)
			g_ptr_array_add(sources, paths[i]);
	tia_snapshot_load_outlines(reading->snapshot, sources);
	for (guint i = 0; i < count; i++)
		add_file(reading, paths[i], g_hash_table_lookup(roles, paths[i]));
}
