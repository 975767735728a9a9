/* Leaving out files of tests must not hide an import that changes what other tests see. */

#include "select/collects.h"

#include "base/path.h"

#include <string.h>

typedef struct {
	const TiaCause *kept_for; /* why pytest has to collect it while any test runs */
	gboolean is_collected;	  /* for that or any other reason */
} File;

typedef struct {
	const TiaAffected *affected;
	const TiaMap *map;
	TiaPlan *plan;
	File *files;
	GHashTable *importers; /* path -> GArray of units; NULL until it is needed */
} Listing;

/* The units whose evaluation imported a file, or NULL. */
static const GArray *importers_of(Listing *listing, guint file)
{
	const TiaMap *map = listing->map;
	if (listing->importers)
		return g_hash_table_lookup(listing->importers, tia_map_file(map, file)->path);
	listing->importers =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
	for (guint unit = 0; unit < map->units->len; unit++) {
		if (!tia_map_unit(map, unit)->context)
			continue;
		g_autoptr(GPtrArray) context = tia_map_facts(map, tia_map_unit(map, unit)->context);
		for (guint i = 0; i < context->len; i++) {
			const TiaFact *fact = context->pdata[i];
			if (fact->kind != TIA_FACT_IMPORTS)
				continue;
			GArray *units = g_hash_table_lookup(listing->importers, fact->key);
			if (!units)
				g_hash_table_insert(
					listing->importers, (char *)fact->key,
					units = g_array_new(FALSE, FALSE, sizeof(guint)));
			g_array_append_val(units, unit);
		}
	}
	return g_hash_table_lookup(listing->importers, tia_map_file(map, file)->path);
}

static gboolean is_unchanged(const Listing *listing, guint old)
{
	const TiaMapUnit *unit = tia_map_unit(listing->map, old);
	const TiaFileDifference *file = &listing->affected->differences->files[unit->file];
	if (!file->is_changed)
		return TRUE;
	guint first = tia_map_file(listing->map, unit->file)->first_unit;
	guint now = file->pairing ? file->pairing->new_of[old - first] : TIA_NO_UNIT;
	return now != TIA_NO_UNIT && file->outline->units[now].shape.prints[TIA_PRINT_HEAD] ==
					     unit->shape.prints[TIA_PRINT_HEAD];
}

static gboolean exists(const Listing *listing, guint file)
{
	return !listing->affected->differences->files[file].is_gone;
}

/* Keeps the better of two test files: one that is collected anyway, else the smaller. */
static void consider(Listing *listing, guint file, guint *best)
{
	const TiaFile *candidate = tia_map_file(listing->map, file);
	if (!(candidate->flags & TIA_FILE_TESTS) || !exists(listing, file))
		return;
	if (*best == TIA_NO_FILE ||
	    (!listing->files[*best].is_collected &&
	     (listing->files[file].is_collected ||
	      candidate->n_units < tia_map_file(listing->map, *best)->n_units)))
		*best = file;
}

/* pytest loads a plugin for every test file, and a conftest for those below it. */
static void consider_scope(Listing *listing, const char *path, guint *best)
{
	g_autofree char *dir =
		g_str_equal(tia_path_name(path), "conftest.py") ? tia_path_dir(path) : g_strdup("");
	for (guint i = 0; i < listing->map->files->len; i++)
		if (tia_path_below(dir, tia_map_file(listing->map, i)->path))
			consider(listing, i, best);
}

/* One whose collection leads to the import of a file. */
static guint find_test_file(Listing *listing, guint file)
{
	const TiaMap *map = listing->map;
	guint best = TIA_NO_FILE;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint));
	g_array_append_val(queue, file);
	for (guint next = 0;
	     next < queue->len && (best == TIA_NO_FILE || !listing->files[best].is_collected);
	     next++) {
		file = g_array_index(queue, guint, next);
		consider(listing, file, &best);
		if (tia_map_file(map, file)->flags & TIA_FILE_PLUGIN)
			consider_scope(listing, tia_map_file(map, file)->path, &best);
		const GArray *units = best == file && listing->files[best].is_collected
					      ? NULL
					      : importers_of(listing, file);
		for (guint i = 0; units && i < units->len; i++) {
			const TiaMapUnit *unit = tia_map_unit(map, g_array_index(units, guint, i));
			if (is_unchanged(listing, g_array_index(units, guint, i)) &&
			    g_hash_table_add(seen, GUINT_TO_POINTER(unit->file)))
				g_array_append_val(queue, unit->file);
		}
	}
	return best;
}

static void keep_quietly(Listing *listing, guint witness, const char *path, const char *why)
{
	if (witness == TIA_NO_FILE || listing->files[witness].is_collected)
		return;
	listing->files[witness].kept_for =
		tia_cause_new(listing->plan->causes, NULL, path, 0, "%s", why);
	listing->files[witness].is_collected = TRUE;
}

/* pytest puts the directory of each test file on the import path, where other tests find its
 * helpers. */
static void keep_helper_importable(Listing *listing, guint helper)
{
	const TiaMap *map = listing->map;
	const char *path = tia_map_file(map, helper)->path;
	g_autofree char *dir = tia_path_dir(path);
	guint neighbour = TIA_NO_FILE;
	for (int step = -1; step <= 1; step += 2)
		for (guint i = helper + step;
		     i < map->files->len && tia_path_below(dir, tia_map_file(map, i)->path);
		     i += step)
			if (tia_map_file(map, i)->flags & TIA_FILE_TESTS &&
			    !strchr(tia_path_below(dir, tia_map_file(map, i)->path), '/'))
				consider(listing, i, &neighbour);
	const GArray *units = neighbour == TIA_NO_FILE || listing->files[neighbour].is_collected
				      ? NULL
				      : importers_of(listing, helper);
	for (guint i = 0; units && i < units->len; i++)
		if (listing->files[tia_map_unit(map, g_array_index(units, guint, i))->file]
			    .is_collected)
			keep_quietly(listing, neighbour, path,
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

static void keep_effects(Listing *listing)
{
	const TiaMap *map = listing->map;
	gboolean runs_tests = listing->affected->new_tests->len > 0;
	for (guint i = 0; i < map->files->len; i++)
		runs_tests |= listing->files[i].is_collected;
	for (guint i = 0; runs_tests && !listing->plan->run_all && i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		/* The map does not yet know what the new code imports, or does. */
		if (listing->affected->survey &&
		    listing->affected->differences->files[i].is_changed &&
		    file->flags & TIA_FILE_RESIDENT)
			keep_quietly(listing, find_test_file(listing, i), file->path,
				     "importing it may affect other tests");
		if (is_top_level_helper(file))
			keep_helper_importable(listing, i);
		if (file->flags & TIA_FILE_RESIDENT && acts(map, file))
			keep_quietly(listing, find_test_file(listing, i), file->path,
				     "importing it may affect other tests");
	}
}

static void list_file(const Listing *listing, guint index, const TiaCause *for_all)
{
	const TiaFile *file = tia_map_file(listing->map, index);
	const TiaAffectedFile *affected = &listing->affected->files[index];
	TiaCollect collect = {file->path, affected->reopened, affected->may_hold_new_tests};
	if (!collect.cause && file->flags & TIA_FILE_UNPROVEN_SKIP)
		collect = (TiaCollect){file->path,
				       tia_cause_new(listing->plan->causes, NULL, file->path, 0,
						     TIA_UNPROVEN_SKIP),
				       TRUE};
	if (!collect.cause)
		collect.cause = listing->files[index].kept_for;
	if (!collect.cause && file->flags & TIA_FILE_TESTS)
		collect.cause = for_all;
	if (collect.cause && exists(listing, index))
		g_array_append_val(listing->plan->collects, collect);
}

void tia_list_collects(const TiaAffected *affected, const gboolean *has_chosen,
		       const TiaCause *for_all, TiaPlan *plan)
{
	const TiaMap *map = affected->differences->given.map;
	g_autofree File *files = g_new0(File, map->files->len + 1);
	for (guint i = 0; i < map->files->len; i++)
		files[i].is_collected =
			has_chosen[i] || (affected->files[i].reopened &&
					  tia_map_file(map, i)->flags & TIA_FILE_TESTS);
	Listing listing = {affected, map, plan, files, NULL};
	keep_effects(&listing);
	g_clear_pointer(&listing.importers, g_hash_table_unref);
	g_array_set_size(plan->collects, 0);
	for (guint i = 0; i < map->files->len; i++)
		list_file(&listing, i, for_all);
	for (guint i = 0; i < affected->new_tests->len; i++) {
		const char *path = affected->new_tests->pdata[i];
		TiaCollect collect = {path, tia_cause_new(plan->causes, NULL, path, 0, "added"),
				      TRUE};
		g_array_append_val(plan->collects, collect);
	}
}
