/* Code that runs at import selects the readers of what it changes, or, if unbounded, everything. */

#include "plan/origin.h"

#include "plan/effects.h"

#include <string.h>

static gboolean is_own(const char *touched, const char *own_path)
{
	const char *name;
	g_autofree char *path = tia_touched_path(touched, &name);
	return g_strcmp0(path, own_path) == 0;
}

/* `name` is like "Class.member". */
static void mark_member(TiaImpact *impact, TiaModule *module, const char *name, TiaMark mark)
{
	const TiaOutline *outline = module->source->outline;
	g_auto(GStrv) parts = g_strsplit(name, ".", 2);
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaShape *class = &outline->units[i].shape;
		if (class->kind != TIA_UNIT_CLASS || !g_str_equal(class->name, parts[0]))
			continue;
		guint member = tia_source_member(module->source, i, parts[1]);
		if (member != TIA_NO_UNIT)
			tia_mark_bound_names(impact, module, i, &outline->units[member].shape,
					     mark);
	}
}

static void apply_touch(const TiaOrigin *origin, const char *touched)
{
	const char *name;
	g_autofree char *path = tia_touched_path(touched, &name);
	if (!path || (origin->only_foreign && g_str_equal(path, origin->path)))
		return;
	TiaImpact *impact = origin->impact;
	if (g_str_equal(touched, TIA_TOUCHES_SUBCLASSES))
		tia_rule_subclasses(impact, origin->mark);
	if (!tia_tree_find(impact->world->tree, path) &&
	    tia_map_find_file(impact->map, path) == TIA_NO_FILE)
		return;
	TiaMark mark = origin->mark;
	if (!tia_budget_work(impact->budget, 1))
		return;
	if (mark.mask & TIA_HIT && tia_budget_hold(impact->budget, TIA_BYTES_PER_CAUSE))
		mark.cause = tia_plan_cause(impact->plan, mark.cause, path, 0,
					    "%s is modified by that at import", name);
	if (strchr(name, '.'))
		mark_member(impact, tia_module_at(impact, path), name, mark);
	else
		tia_mark_symbol(impact, tia_module_at(impact, path), name, mark);
}

static void apply_unbounded(const TiaOrigin *origin, const char *name)
{
	TiaImpact *impact = origin->impact;
	TiaMark mark = origin->mark;
	gboolean is_unknown = g_str_has_prefix(name, TIA_UNANALYSED);
	if (mark.mask & TIA_HIT && is_unknown)
		mark.cause = tia_plan_cause(impact->plan, mark.cause, origin->path, 0,
					    "finding what that does at import %s",
					    name + strlen(TIA_UNANALYSED));
	else if (mark.mask & TIA_HIT)
		mark.cause = tia_plan_cause(impact->plan, mark.cause, origin->path, 0,
					    "at import, %s can change anything", name);
	if (origin->is_resident || is_unknown)
		tia_mark_add(&impact->everyone, mark);
	else
		tia_mark_relation(impact, TIA_FACT_IMPORTS, origin->path, mark);
}

void tia_apply_effect(const TiaOrigin *origin, const TiaFact *effect)
{
	(effect->kind == TIA_FACT_TOUCHES ? apply_touch : apply_unbounded)(origin, effect->key);
}

void tia_apply_stored(const TiaOrigin *origin, guint old_unit)
{
	const TiaMap *map = origin->impact->map;
	if (!tia_map_unit(map, old_unit)->effects)
		return;
	g_autoptr(GPtrArray) effects = tia_map_facts(map, tia_map_unit(map, old_unit)->effects);
	for (guint i = 0; i < effects->len; i++)
		tia_apply_effect(origin, effects->pdata[i]);
}

/* The functions that ran with a unit, as they are now. */
static GArray *functions_of(TiaImpact *impact, guint old_unit)
{
	GArray *ran = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	const TiaMap *map = impact->map;
	g_autoptr(GArray) context = tia_map_expand(
		map, old_unit == TIA_NO_UNIT ? 0 : tia_map_unit(map, old_unit)->context);
	tia_budget_work(impact->budget, context->len);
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

void tia_apply_foreseen(const TiaOrigin *origin, TiaModule *module, guint unit)
{
	TiaImpact *impact = origin->impact;
	module->is_foreseen = TRUE;
	if (impact->everyone.mask & TIA_HIT || impact->budget->shortage)
		return;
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

TiaOrigin tia_origin_of(TiaImpact *impact, const TiaModule *module, TiaMark mark)
{
	return (TiaOrigin){impact, module->source->path, (module->flags & TIA_FILE_RESIDENT) != 0,
			   FALSE, mark};
}

void tia_rule_old_effects(TiaImpact *impact, TiaModule *module, guint old_unit, TiaMark mark)
{
	TiaOrigin origin = tia_origin_of(impact, module, mark);
	tia_apply_stored(&origin, old_unit);
}

void tia_rule_effects(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark)
{
	TiaOrigin origin = tia_origin_of(impact, module, mark);
	guint old = tia_module_old_unit(module, unit);
	TiaUnitKind kind = tia_module_unit(module, unit)->shape.kind;
	/* Every changed name reaches a file without an outline, which must not mean everything. */
	if (kind == TIA_UNIT_OPAQUE && old != TIA_NO_UNIT)
		return;
	if (old != TIA_NO_UNIT)
		tia_apply_stored(&origin, old);
	if (mark.mask & TIA_HIT && kind != TIA_UNIT_IMPORT)
		tia_apply_foreseen(&origin, module, unit);
	if (mark.mask & TIA_HIT && old != TIA_NO_UNIT)
		tia_rule_computed_imports(&origin, old);
}

gboolean tia_has_foreign_effects(const TiaMap *map, const TiaFile *file)
{
	for (guint unit = file->first_unit; unit < file->first_unit + file->n_units; unit++) {
		if (!tia_map_unit(map, unit)->effects)
			continue;
		g_autoptr(GPtrArray) effects = tia_map_facts(map, tia_map_unit(map, unit)->effects);
		for (guint i = 0; i < effects->len; i++) {
			const TiaFact *fact = effects->pdata[i];
			if (fact->kind != TIA_FACT_TOUCHES || !is_own(fact->key, file->path))
				return TRUE;
		}
	}
	return FALSE;
}
