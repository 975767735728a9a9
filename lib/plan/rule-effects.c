/* Code that runs at import selects the readers of what it changes, or, if unbounded, everything. */

#include "plan/analysis.h"

#include "plan/effects.h"

#include <string.h>

/* Where effects come from, and whom they reach. */
typedef struct {
	TiaImpact *impact;
	const char *path;
	gboolean is_resident;
	gboolean only_foreign; /* its own names are of no interest */
	TiaMark mark;
} Origin;

static gboolean is_own(const char *touched, const char *path)
{
	const char *colon = strrchr(touched, ':');
	return colon && (gsize)(colon - touched) == strlen(path) && g_str_has_prefix(touched, path);
}

static void apply_touch(const Origin *origin, const char *touched)
{
	const char *colon = strrchr(touched, ':');
	if (!colon || (origin->only_foreign && is_own(touched, origin->path)))
		return;
	TiaImpact *impact = origin->impact;
	g_autofree char *path = g_strndup(touched, colon - touched);
	if (!tia_tree_find(impact->world->tree, path) &&
	    tia_map_find_file(impact->map, path) == TIA_NO_FILE)
		return;
	TiaMark mark = origin->mark;
	if (mark.mask & TIA_HIT)
		mark.cause = tia_plan_cause(impact->plan, mark.cause, path, 0,
					    "%s is modified by that at import", colon + 1);
	tia_mark_symbol(impact, tia_module_at(impact, path), colon + 1, mark);
}

static void apply_unbounded(const Origin *origin, const char *name)
{
	TiaImpact *impact = origin->impact;
	TiaMark mark = origin->mark;
	if (mark.mask & TIA_HIT)
		mark.cause = tia_plan_cause(impact->plan, mark.cause, origin->path, 0,
					    "at import, %s can change anything", name);
	if (origin->is_resident)
		tia_mark_add(&impact->everyone, mark);
	else
		tia_mark_relation(impact, TIA_FACT_IMPORTS, origin->path, mark);
}

static void apply_stored(const Origin *origin, guint old_unit)
{
	const TiaMap *map = origin->impact->map;
	if (!tia_map_unit(map, old_unit)->effects)
		return;
	g_autoptr(GArray) effects = tia_map_expand(map, tia_map_unit(map, old_unit)->effects);
	for (guint i = 0; i < effects->len; i++) {
		TiaDep dep = g_array_index(effects, TiaDep, i);
		if (tia_dep_kind(dep) != TIA_DEP_FACT)
			continue;
		const TiaFact *fact = tia_map_fact(map, tia_dep_index(dep));
		(fact->kind == TIA_FACT_TOUCHES ? apply_touch : apply_unbounded)(origin, fact->key);
	}
}

/* The functions that ran with a unit, as they are now. */
static GArray *functions_of(TiaImpact *impact, guint old_unit)
{
	GArray *ran = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	const TiaMap *map = impact->map;
	g_autoptr(GArray) context = tia_map_expand(
		map, old_unit == TIA_NO_UNIT ? 0 : tia_map_unit(map, old_unit)->context);
	for (guint i = 0; i < context->len; i++) {
		TiaDep dep = g_array_index(context, TiaDep, i);
		if (tia_dep_kind(dep) != TIA_DEP_UNIT)
			continue;
		const TiaFile *file =
			tia_map_file(map, tia_map_unit(map, tia_dep_index(dep))->file);
		TiaModule *module = tia_module_at(impact, file->path);
		if (!module->pairing)
			continue;
		TiaPlace place = {module->source,
				  module->pairing->new_of[tia_dep_index(dep) - file->first_unit]};
		g_array_append_val(ran, place);
	}
	return ran;
}

static void apply_foreseen(const Origin *origin, TiaModule *module, guint unit)
{
	TiaImpact *impact = origin->impact;
	g_autoptr(GArray) ran = functions_of(impact, tia_module_old_unit(module, unit));
	g_autoptr(TiaEffects) effects = tia_effects_find(
		impact->program, impact->rules, (TiaPlace){module->source, unit}, ran, TRUE);
	GHashTableIter each;
	g_hash_table_iter_init(&each, effects->touched);
	for (gpointer touched; g_hash_table_iter_next(&each, &touched, NULL);)
		apply_touch(origin, touched);
	if (effects->unbounded)
		apply_unbounded(origin, effects->unbounded);
}

static Origin origin_of(TiaImpact *impact, const TiaModule *module, TiaMark mark)
{
	return (Origin){impact, module->source->path, (module->flags & TIA_FILE_RESIDENT) != 0,
			FALSE, mark};
}

void tia_rule_old_effects(TiaImpact *impact, TiaModule *module, guint old_unit, TiaMark mark)
{
	Origin origin = origin_of(impact, module, mark);
	apply_stored(&origin, old_unit);
}

void tia_rule_effects(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark)
{
	Origin origin = origin_of(impact, module, mark);
	guint old = tia_module_old_unit(module, unit);
	TiaUnitKind kind = tia_module_unit(module, unit)->shape.kind;
	/* Every changed name reaches a file without an outline, which must not mean everything. */
	if (kind == TIA_UNIT_OPAQUE && old != TIA_NO_UNIT)
		return;
	if (old != TIA_NO_UNIT)
		apply_stored(&origin, old);
	if (mark.mask & TIA_HIT && kind != TIA_UNIT_IMPORT)
		apply_foreseen(&origin, module, unit);
}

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
	const Origin *importer = data;
	if (step->kind != TIA_STEP_SOURCE)
		return;
	TiaModule *module = tia_module_of(importer->impact, step->source);
	if (module->is_awake || module->flags & TIA_FILE_RESIDENT)
		return;
	module->is_awake = TRUE;
	Origin origin = *importer;
	for (guint unit = 0; unit < step->source->outline->n_units; unit++) {
		const TiaShape *shape = &tia_module_unit(module, unit)->shape;
		if (shape->kind == TIA_UNIT_INNER || shape->flags & TIA_UNIT_MAIN_ONLY)
			continue;
		apply_foreseen(&origin, module, unit);
		each_import(origin.impact, module, unit, awaken, &origin);
	}
}

void tia_rule_new_imports(TiaImpact *impact, TiaModule *module, guint unit, const TiaCause *cause)
{
	Origin origin = origin_of(impact, module, tia_hit(cause));
	each_import(impact, module, unit, awaken, &origin);
}

static void collect_source(const TiaStep *step, gpointer paths)
{
	if (step->kind == TIA_STEP_SOURCE)
		g_hash_table_add(paths, step->source->path);
}

static void queue_imports(const TiaMap *map, guint old_unit, GHashTable *known, GArray *queue)
{
	g_autoptr(GArray) context = tia_map_expand(map, tia_map_unit(map, old_unit)->context);
	for (guint i = 0; i < context->len; i++) {
		TiaDep dep = g_array_index(context, TiaDep, i);
		const TiaFact *fact = tia_dep_kind(dep) == TIA_DEP_FACT
					      ? tia_map_fact(map, tia_dep_index(dep))
					      : NULL;
		guint file = fact && fact->kind == TIA_FACT_IMPORTS
				     ? tia_map_find_file(map, fact->key)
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
		Origin origin = {impact, file->path, (file->flags & TIA_FILE_RESIDENT) != 0, TRUE,
				 tia_hit(cause)};
		if (tia_is_still_imported(impact, g_array_index(lost, guint, i)))
			continue;
		for (guint unit = file->first_unit; unit < file->first_unit + file->n_units;
		     unit++) {
			apply_stored(&origin, unit);
			queue_imports(map, unit, known, lost);
		}
	}
}

gboolean tia_has_foreign_effects(const TiaMap *map, const TiaFile *file)
{
	for (guint unit = file->first_unit; unit < file->first_unit + file->n_units; unit++) {
		if (!tia_map_unit(map, unit)->effects)
			continue;
		g_autoptr(GArray) effects = tia_map_expand(map, tia_map_unit(map, unit)->effects);
		for (guint i = 0; i < effects->len; i++) {
			TiaDep dep = g_array_index(effects, TiaDep, i);
			if (tia_dep_kind(dep) != TIA_DEP_FACT)
				continue;
			const TiaFact *fact = tia_map_fact(map, tia_dep_index(dep));
			if (fact->kind != TIA_FACT_TOUCHES || !is_own(fact->key, file->path))
				return TRUE;
		}
	}
	return FALSE;
}
