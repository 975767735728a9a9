/* Pruning test files must not hide an import that changes what other tests see. */

#include "select/analysis.h"

#include "base/path.h"

#include <string.h>

/* The units whose evaluation imported a file, or NULL. */
static const GArray *importers_of(TiaImpact *impact, guint file)
{
	const TiaMap *map = impact->map;
	if (impact->importers)
		return g_hash_table_lookup(impact->importers, tia_map_file(map, file)->path);
	impact->importers =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
	for (guint unit = 0; unit < map->units->len; unit++) {
		if (!tia_map_unit(map, unit)->context)
			continue;
		g_autoptr(GPtrArray) context = tia_map_facts(map, tia_map_unit(map, unit)->context);
		for (guint i = 0; i < context->len; i++) {
			const TiaFact *fact = context->pdata[i];
			if (fact->kind != TIA_FACT_IMPORTS)
				continue;
			GArray *units = g_hash_table_lookup(impact->importers, fact->key);
			if (!units)
				g_hash_table_insert(
					impact->importers, (char *)fact->key,
					units = g_array_new(FALSE, FALSE, sizeof(guint)));
			g_array_append_val(units, unit);
		}
	}
	return g_hash_table_lookup(impact->importers, tia_map_file(map, file)->path);
}

static gboolean is_unchanged(TiaImpact *impact, guint old)
{
	if (!impact->files[tia_map_unit(impact->map, old)->file].is_changed)
		return TRUE;
	TiaModule *module;
	guint now = tia_current_unit(impact, old, &module);
	return now != TIA_NO_UNIT &&
	       tia_module_unit(module, now)->shape.prints[TIA_PRINT_HEAD] ==
		       tia_map_unit(impact->map, old)->shape.prints[TIA_PRINT_HEAD];
}

static gboolean exists(TiaImpact *impact, guint file)
{
	return !impact->files[file].is_changed ||
	       impact->inputs->observe(impact->inputs, TIA_FACT_READ,
				       tia_map_file(impact->map, file)->path);
}

/* Keeps the better of two test files: one that is collected anyway, else the smaller. */
static void consider(TiaImpact *impact, guint file, guint *best)
{
	const TiaFile *candidate = tia_map_file(impact->map, file);
	if (!(candidate->flags & TIA_FILE_TESTS) || !exists(impact, file))
		return;
	if (*best == TIA_NO_FILE ||
	    (!impact->files[*best].is_collected &&
	     (impact->files[file].is_collected ||
	      candidate->n_units < tia_map_file(impact->map, *best)->n_units)))
		*best = file;
}

/* pytest loads a plugin for every test file, and a conftest for those below it. */
static void consider_scope(TiaImpact *impact, const char *path, guint *best)
{
	g_autofree char *dir =
		g_str_equal(tia_path_name(path), "conftest.py") ? tia_path_dir(path) : g_strdup("");
	for (guint i = 0; i < impact->map->files->len; i++)
		if (tia_path_below(dir, tia_map_file(impact->map, i)->path))
			consider(impact, i, best);
}

/* One whose collection leads to the import of a file. */
static guint find_test_file(TiaImpact *impact, guint file)
{
	const TiaMap *map = impact->map;
	guint best = TIA_NO_FILE;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint));
	g_array_append_val(queue, file);
	for (guint next = 0;
	     next < queue->len && (best == TIA_NO_FILE || !impact->files[best].is_collected);
	     next++) {
		file = g_array_index(queue, guint, next);
		consider(impact, file, &best);
		if (tia_map_file(map, file)->flags & TIA_FILE_PLUGIN)
			consider_scope(impact, tia_map_file(map, file)->path, &best);
		const GArray *units = best == file && impact->files[best].is_collected
					      ? NULL
					      : importers_of(impact, file);
		for (guint i = 0; units && i < units->len; i++) {
			const TiaMapUnit *unit = tia_map_unit(map, g_array_index(units, guint, i));
			if (is_unchanged(impact, g_array_index(units, guint, i)) &&
			    g_hash_table_add(seen, GUINT_TO_POINTER(unit->file)))
				g_array_append_val(queue, unit->file);
		}
	}
	return best;
}

static void keep_quietly(TiaImpact *impact, guint witness, const char *path, const char *why)
{
	if (witness == TIA_NO_FILE || impact->files[witness].is_collected)
		return;
	impact->files[witness].kept_for = tia_plan_cause(impact->plan, NULL, path, 0, "%s", why);
	impact->files[witness].is_collected = TRUE;
}

/* pytest puts the directory of each test file on the import path, where other tests find its
 * helpers. */
static void keep_helper_importable(TiaImpact *impact, guint helper)
{
	const TiaMap *map = impact->map;
	const char *path = tia_map_file(map, helper)->path;
	g_autofree char *dir = tia_path_dir(path);
	guint neighbour = TIA_NO_FILE;
	for (int step = -1; step <= 1; step += 2)
		for (guint i = helper + step;
		     i < map->files->len && tia_path_below(dir, tia_map_file(map, i)->path);
		     i += step)
			if (tia_map_file(map, i)->flags & TIA_FILE_TESTS &&
			    !strchr(tia_path_below(dir, tia_map_file(map, i)->path), '/'))
				consider(impact, i, &neighbour);
	const GArray *units = neighbour == TIA_NO_FILE || impact->files[neighbour].is_collected
				      ? NULL
				      : importers_of(impact, helper);
	for (guint i = 0; units && i < units->len; i++)
		if (impact->files[tia_map_unit(map, g_array_index(units, guint, i))->file]
			    .is_collected)
			keep_quietly(impact, neighbour, path,
				     "its directory has to be on the import path");
}

static gboolean is_top_level_helper(const TiaFile *file)
{
	return *file->module && !strchr(file->module, '.') && strchr(file->path, '/') &&
	       !(file->flags & (TIA_FILE_TESTS | TIA_FILE_PLUGIN)) &&
	       !g_str_has_suffix(file->path, "/__init__.py");
}

static gboolean acts(const TiaMap *map, const TiaFile *file)
{
	for (guint unit = file->first_unit; unit < file->first_unit + file->n_units; unit++)
		if (tia_map_unit(map, unit)->shape.flags & TIA_UNIT_ACTS)
			return TRUE;
	return FALSE;
}

void tia_rule_keep_effects(TiaImpact *impact)
{
	const TiaMap *map = impact->map;
	gboolean runs_tests = impact->new_tests->len > 0;
	for (guint i = 0; i < map->files->len; i++)
		runs_tests |= impact->files[i].is_collected;
	for (guint i = 0; runs_tests && !impact->plan->run_all && i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		/* The map does not yet know what the new code imports, or does. */
		if (impact->survey && impact->files[i].is_changed &&
		    file->flags & TIA_FILE_RESIDENT)
			keep_quietly(impact, find_test_file(impact, i), file->path,
				     "importing it may affect other tests");
		if (is_top_level_helper(file))
			keep_helper_importable(impact, i);
		if (file->flags & TIA_FILE_RESIDENT && acts(map, file))
			keep_quietly(impact, find_test_file(impact, i), file->path,
				     "importing it may affect other tests");
	}
}
