/*
 * Pruning test files must not hide an import: neither one that would now fail, nor one that changes
 * what other tests see. This keeps, for each, a test file whose collection leads to it.
 */

#include "plan/analysis.h"

#include "repo/path.h"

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
	const TiaMapUnit *unit = tia_map_unit(impact->map, old);
	const TiaFile *file = tia_map_file(impact->map, unit->file);
	if (!impact->files[unit->file].is_changed)
		return TRUE;
	const TiaModule *module = tia_module_at(impact, file->path);
	guint now = module->pairing ? module->pairing->new_of[old - file->first_unit] : TIA_NO_UNIT;
	return now != TIA_NO_UNIT && tia_module_unit(module, now)->shape.prints[TIA_PRINT_HEAD] ==
					     unit->shape.prints[TIA_PRINT_HEAD];
}

static gboolean exists(TiaImpact *impact, guint file)
{
	return !impact->files[file].is_changed ||
	       impact->world->observe(impact->world, TIA_FACT_READ,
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

/* With `must_fail`, only plain import statements count, since a `try` may swallow an error. */
static guint find_test_file(TiaImpact *impact, guint file, gboolean must_fail)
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
		if (next && tia_map_file(map, file)->flags & TIA_FILE_RAISED && must_fail)
			continue;
		consider(impact, file, &best);
		if (tia_map_file(map, file)->flags & TIA_FILE_PLUGIN)
			consider_scope(impact, tia_map_file(map, file)->path, &best);
		const GArray *units = best == file && impact->files[best].is_collected
					      ? NULL
					      : importers_of(impact, file);
		for (guint i = 0; units && i < units->len; i++) {
			const TiaMapUnit *unit = tia_map_unit(map, g_array_index(units, guint, i));
			gboolean is_plain = unit->shape.kind == TIA_UNIT_IMPORT &&
					    unit->shape.parent == TIA_NO_UNIT;
			if ((is_plain || !must_fail) &&
			    is_unchanged(impact, g_array_index(units, guint, i)) &&
			    g_hash_table_add(seen, GUINT_TO_POINTER(unit->file)))
				g_array_append_val(queue, unit->file);
		}
	}
	return best;
}

gboolean tia_is_still_imported(TiaImpact *impact, guint file)
{
	return find_test_file(impact, file, FALSE) != TIA_NO_FILE;
}

static void keep(TiaImpact *impact, guint file, const TiaCause *cause)
{
	tia_reopen(impact, file, cause, FALSE);
	impact->files[file].is_collected = TRUE;
}

/* Whether a cycle of imports fails depends on where it is entered, which the first test file
 * decides. */
static guint first_to_import(TiaImpact *impact, guint file)
{
	const TiaMap *map = impact->map;
	g_autofree gboolean *leads_there = g_new0(gboolean, map->files->len);
	g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint));
	leads_there[file] = TRUE;
	g_array_append_val(queue, file);
	for (guint next = 0; next < queue->len; next++) {
		const GArray *units = importers_of(impact, g_array_index(queue, guint, next));
		for (guint i = 0; units && i < units->len; i++) {
			guint importer = tia_map_unit(map, g_array_index(units, guint, i))->file;
			if (!leads_there[importer])
				g_array_append_val(queue, importer);
			leads_there[importer] = TRUE;
		}
	}
	for (guint i = 0; i < map->tests->len; i++)
		if (leads_there[tia_map_test(map, i)->file] &&
		    exists(impact, tia_map_test(map, i)->file))
			return tia_map_test(map, i)->file;
	return TIA_NO_FILE;
}

static void check_import(TiaImpact *impact, TiaModule *module)
{
	const char *path = module->source->path;
	guint index = tia_map_find_file(impact->map, path);
	guint witness = TIA_NO_FILE;
	if (index != TIA_NO_FILE && !exists(impact, index))
		return;
	if (index != TIA_NO_FILE)
		witness = find_test_file(impact, index, TRUE);
	else if (module->flags & TIA_FILE_PLUGIN)
		consider_scope(impact, path, &witness);
	const TiaCause *cause =
		tia_plan_cause(impact->plan, module->fragile, path, 0, "importing it may now fail");
	guint first = index != TIA_NO_FILE && module->may_close_cycle
			      ? first_to_import(impact, index)
			      : TIA_NO_FILE;
	if (first != TIA_NO_FILE)
		keep(impact, first, cause);
	if (witness != TIA_NO_FILE)
		keep(impact, witness, cause);
	else
		tia_mark_relation(impact, TIA_FACT_IMPORTS, path,
				  (TiaMark){TIA_HIT | TIA_GONE, cause});
}

gboolean tia_rule_import_checks(TiaImpact *impact)
{
	for (guint i = 0; !impact->plan->run_all && i < impact->module_list->len; i++) {
		TiaModule *module = impact->module_list->pdata[i];
		if (module->fragile && !module->is_checked) {
			module->is_checked = TRUE;
			check_import(impact, module);
		}
	}
	return impact->has_news;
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

void tia_rule_keep_effects(TiaImpact *impact)
{
	const TiaMap *map = impact->map;
	gboolean runs_tests = impact->new_tests->len > 0;
	for (guint i = 0; i < map->files->len; i++)
		runs_tests |= impact->files[i].is_collected;
	for (guint i = 0; runs_tests && !impact->plan->run_all && i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (is_top_level_helper(file))
			keep_helper_importable(impact, i);
		if (file->flags & TIA_FILE_RESIDENT && tia_has_foreign_effects(map, file))
			keep_quietly(impact, find_test_file(impact, i, FALSE), file->path,
				     "importing it affects other tests");
	}
}
