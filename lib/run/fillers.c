#include "run/fillers.h"

#include "select/keepers.h"

/* What the sources, taken together, show of functions whose results are kept. */
typedef struct {
	GPtrArray *paths;  /* of all sources */
	GHashTable *units; /* TiaUnit that are handed to something that may be a cache */
} Cached;

static Cached find_cached(TiaSnapshot *snapshot)
{
	static const char *const none[] = {NULL};
	GPtrArray *paths = g_ptr_array_new();
	for (guint i = 0; i < snapshot->tree->entries->len; i++)
		if (g_str_has_suffix(tia_tree_at(snapshot->tree, i)->path, ".py"))
			g_ptr_array_add(paths, (char *)tia_tree_at(snapshot->tree, i)->path);
	return (Cached){paths, tia_keepers_find(&snapshot->inputs, snapshot->project->settings,
						none, paths)};
}

static void cached_clear(Cached *cached)
{
	g_hash_table_unref(cached->units);
	g_ptr_array_unref(cached->paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cached, cached_clear)

/* `is_followed` says that the recorder has seen each call of the unit's wrapper. */
static guint flags_of(const TiaUnit *unit, const Cached *cached, gboolean is_followed)
{
	const TiaShape *shape = &unit->shape;
	int keeper = GPOINTER_TO_INT(g_hash_table_lookup(cached->units, unit));
	gboolean is_wrapped = is_followed ? keeper == TIA_KEPT_ELSEWHERE
					  : keeper || shape->flags & TIA_UNIT_CACHE_NAMED;
	/* By importing a submodule, a package's __getattr__ keeps it without any assignment. */
	gboolean is_lazy = shape->kind == TIA_UNIT_FUNCTION && tia_is_module_getattr(shape);
	return shape->flags | (is_wrapped ? TIA_UNIT_MEMO : 0) |
	       (is_lazy ? TIA_UNIT_FILLS_SHARED : 0);
}

static json_t *fillers_of(const TiaOutline *outline, const Cached *cached)
{
	json_t *lines = NULL;
	for (guint i = 0; outline && i < outline->n_units; i++) {
		guint flags = flags_of(&outline->units[i], cached, FALSE);
		if (!(flags & (TIA_UNIT_MEMO | TIA_UNIT_FILLS_SHARED | TIA_UNIT_FILLS_SELF)))
			continue;
		g_autofree char *line = g_strdup_printf("%u", outline->units[i].first_line);
		lines = lines ? lines : json_object();
		json_object_set_new(lines, line,
				    json_string(flags & TIA_UNIT_MEMO		? "wrapped"
						: flags & TIA_UNIT_FILLS_SHARED ? "shared"
										: "own"));
	}
	return lines;
}

json_t *tia_fillers_find(TiaSnapshot *snapshot)
{
	g_auto(Cached) cached = find_cached(snapshot);
	json_t *fillers = json_object();
	for (guint i = 0; i < cached.paths->len; i++) {
		json_t *lines =
			fillers_of(tia_snapshot_outline(snapshot, cached.paths->pdata[i]), &cached);
		if (lines)
			json_object_set_new(fillers, cached.paths->pdata[i], lines);
	}
	return fillers;
}

void tia_fillers_flag(TiaSnapshot *snapshot, TiaMap *map, GHashTable *followed)
{
	g_auto(Cached) cached = find_cached(snapshot);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		const TiaOutline *outline =
			file->n_units ? tia_snapshot_outline(snapshot, file->path) : NULL;
		for (guint unit = 0; outline && unit < MIN(file->n_units, outline->n_units); unit++)
			tia_map_unit(map, file->first_unit + unit)->shape.flags |= flags_of(
				&outline->units[unit], &cached,
				g_hash_table_contains(followed,
						      GUINT_TO_POINTER(file->first_unit + unit)));
	}
}
