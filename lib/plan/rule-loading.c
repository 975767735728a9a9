/* A module that is now imported, no longer is, or is at another time brings or takes its effects.
 */

#include "plan/origin.h"

#include "repo/path.h"

#include <string.h>

static void each_import(TiaImpact *impact, TiaModule *module, guint unit, TiaStepFunc func,
			gpointer data)
{
	const TiaUnit *whole = tia_module_unit(module, unit);
	for (guint i = 0; !(whole->shape.flags & TIA_UNIT_MAIN_ONLY) && i < whole->head.n_refs; i++)
		if (whole->head.refs[i].flags & TIA_REF_IMPORT)
			tia_resolve(impact->program, module->source, TIA_NO_UNIT,
				    whole->head.refs[i].chain, func, data);
}

/* A module that was not imported throughout now has its effects on everyone. */
static void awaken(const TiaStep *step, gpointer data)
{
	const TiaOrigin *importer = data;
	if (step->kind != TIA_STEP_SOURCE)
		return;
	TiaModule *module = tia_module_of(importer->impact, step->source);
	if (module->is_awake || module->flags & TIA_FILE_RESIDENT)
		return;
	module->is_awake = TRUE;
	TiaOrigin origin = *importer;
	for (guint unit = 0; unit < step->source->outline->n_units; unit++) {
		const TiaShape *shape = &tia_module_unit(module, unit)->shape;
		if (shape->kind == TIA_UNIT_INNER || shape->flags & TIA_UNIT_MAIN_ONLY)
			continue;
		tia_apply_foreseen(&origin, module, unit);
		each_import(origin.impact, module, unit, awaken, &origin);
	}
}

static void awaken_file(const TiaOrigin *importer, const char *path)
{
	TiaStep step = {.kind = TIA_STEP_SOURCE,
			.source = tia_program_source(importer->impact->program, path)};
	awaken(&step, (gpointer)importer);
}

void tia_rule_scanned_module(TiaImpact *impact, const char *path, const TiaCause *cause)
{
	tia_readers_index(impact);
	TiaOrigin origin = {impact, path, TRUE, FALSE, tia_hit(cause)};
	awaken_file(&origin, path);
}

static void apply_file(TiaImpact *impact, guint index, TiaMark mark)
{
	const TiaFile *file = tia_map_file(impact->map, index);
	TiaOrigin origin = {impact, file->path, (file->flags & TIA_FILE_RESIDENT) != 0, TRUE, mark};
	for (guint unit = file->first_unit; unit < file->first_unit + file->n_units; unit++)
		tia_apply_stored(&origin, unit);
}

/* A statement that imported modules by computed names may now pass over them, or take others. */
void tia_rule_computed_imports(const TiaOrigin *importer, guint old_unit)
{
	TiaImpact *impact = importer->impact;
	const TiaMap *map = impact->map;
	g_autoptr(GPtrArray) context = tia_map_facts(map, tia_map_unit(map, old_unit)->context);
	for (guint i = 0; i < context->len; i++) {
		const TiaFact *fact = context->pdata[i];
		guint file = fact->kind == TIA_FACT_HOLDS ? tia_map_find_file(map, fact->key)
							  : TIA_NO_FILE;
		if (file == TIA_NO_FILE)
			continue;
		apply_file(impact, file, importer->mark);
		g_autofree char *dir = tia_path_dir(fact->key);
		guint first;
		for (guint end = tia_tree_below(impact->world->tree, dir, &first); first < end;
		     first++) {
			const char *path = tia_tree_at(impact->world->tree, first)->path;
			const char *name = tia_path_below(dir, path);
			g_autofree char *stem = g_strndup(name, strcspn(name, "./"));
			if (g_str_has_suffix(path, ".py") &&
			    g_hash_table_contains(impact->declared, stem))
				awaken_file(importer, path);
		}
	}
}

static void note_own_import(const TiaStep *step, gpointer module)
{
	((TiaModule *)module)->may_close_cycle |= step->kind == TIA_STEP_SOURCE;
}

void tia_rule_new_imports(TiaImpact *impact, TiaModule *module, guint unit, const TiaCause *cause)
{
	TiaOrigin origin = tia_origin_of(impact, module, tia_hit(cause));
	each_import(impact, module, unit, awaken, &origin);
	each_import(impact, module, unit, note_own_import, module);
}

static void collect_source(const TiaStep *step, gpointer paths)
{
	if (step->kind == TIA_STEP_SOURCE)
		g_hash_table_add(paths, step->source->path);
}

static void queue_imports(const TiaMap *map, guint old_unit, GHashTable *known, GArray *queue)
{
	g_autoptr(GPtrArray) context = tia_map_facts(map, tia_map_unit(map, old_unit)->context);
	for (guint i = 0; i < context->len; i++) {
		const TiaFact *fact = context->pdata[i];
		guint file = fact->kind == TIA_FACT_IMPORTS ? tia_map_find_file(map, fact->key)
							    : TIA_NO_FILE;
		if (file != TIA_NO_FILE && g_hash_table_add(known, (char *)fact->key))
			g_array_append_val(queue, file);
	}
}

static void collect_imports(TiaImpact *impact, TiaModule *module, GHashTable *paths)
{
	for (guint unit = 0; unit < module->source->outline->n_units; unit++)
		if (tia_module_unit(module, unit)->shape.kind == TIA_UNIT_IMPORT)
			each_import(impact, module, unit, collect_source, paths);
}

/* Importing a submodule is what makes it an attribute of its package. */
static void unbind_submodule(TiaImpact *impact, const TiaFile *file, const TiaCause *cause)
{
	const char *dot = strrchr(file->module, '.');
	g_autofree char *dir = tia_path_dir(file->path);
	g_autofree char *stem =
		g_str_has_suffix(file->path, "/__init__.py") ? tia_path_dir(dir) : g_strdup(dir);
	TiaSource *package = dot ? tia_program_module_at(impact->program, stem) : NULL;
	if (package)
		tia_mark_symbol(impact, tia_module_of(impact, package), dot + 1, tia_hit(cause));
}

/* A module that nothing else imports takes its effects with it. */
void tia_rule_lost_imports(TiaImpact *impact, TiaModule *module, guint old_unit,
			   const TiaCause *cause)
{
	const TiaMap *map = impact->map;
	if (!tia_map_unit(map, old_unit)->context)
		return;
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	g_hash_table_add(known, module->source->path);
	collect_imports(impact, module, known);
	g_autoptr(GArray) lost = g_array_new(FALSE, FALSE, sizeof(guint));
	queue_imports(map, old_unit, known, lost);
	for (guint i = 0; i < lost->len; i++) {
		const TiaFile *file = tia_map_file(map, g_array_index(lost, guint, i));
		TiaOrigin origin = {impact, file->path, (file->flags & TIA_FILE_RESIDENT) != 0,
				    TRUE, tia_hit(cause)};
		if (tia_is_still_imported(impact, g_array_index(lost, guint, i)))
			continue;
		unbind_submodule(impact, file, cause);
		for (guint unit = file->first_unit; unit < file->first_unit + file->n_units;
		     unit++) {
			tia_apply_stored(&origin, unit);
			queue_imports(map, unit, known, lost);
		}
	}
}

/* The files with effects on others that a unit's imports lead to, less those in `known`. */
static GArray *effective_imports(const TiaMap *map, guint old_unit, GHashTable *known)
{
	g_autoptr(GArray) imported = g_array_new(FALSE, FALSE, sizeof(guint));
	GArray *effective = g_array_new(FALSE, FALSE, sizeof(guint));
	queue_imports(map, old_unit, known, imported);
	for (guint i = 0; i < imported->len; i++) {
		const TiaFile *file = tia_map_file(map, g_array_index(imported, guint, i));
		for (guint unit = file->first_unit; unit < file->first_unit + file->n_units; unit++)
			queue_imports(map, unit, known, imported);
		if (tia_has_foreign_effects(map, file))
			g_array_append_val(effective, g_array_index(imported, guint, i));
	}
	return effective;
}

/* Those files in the order of a module's units: as they were, or as they are now. */
static GArray *order_of_effects(const TiaMap *map, const TiaModule *module, gboolean is_now)
{
	GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	g_hash_table_add(known, module->source->path);
	guint count = is_now ? module->source->outline->n_units : module->file->n_units;
	for (guint unit = 0; unit < count; unit++) {
		guint counterpart =
			(is_now ? module->pairing->old_of : module->pairing->new_of)[unit];
		if (counterpart == TIA_NO_UNIT)
			continue;
		g_autoptr(GArray) files = effective_imports(
			map, module->file->first_unit + (is_now ? counterpart : unit), known);
		g_array_append_vals(order, files->data, files->len);
	}
	return order;
}

void tia_rule_import_order(TiaImpact *impact, TiaModule *module, const TiaCause *cause)
{
	g_autoptr(GArray) was = order_of_effects(impact->map, module, FALSE);
	g_autoptr(GArray) now = order_of_effects(impact->map, module, TRUE);
	tia_readers_index(impact);
	for (guint i = 0; i < MIN(was->len, now->len); i++)
		if (g_array_index(was, guint, i) != g_array_index(now, guint, i))
			apply_file(impact, g_array_index(was, guint, i), tia_hit(cause));
}
