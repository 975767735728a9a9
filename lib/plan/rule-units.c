/* Compares a module, unit by unit, with what the evidence saw, and marks each difference. */

#include "plan/analysis.h"

#include <string.h>

static const TiaCause *changed(TiaImpact *impact, TiaModule *module, guint unit, const char *text)
{
	return tia_module_cause(impact, module, unit, NULL, text);
}

static void make_fragile(TiaModule *module, const TiaShape *shape, const TiaCause *cause)
{
	if (!module->fragile && !(shape->flags & TIA_UNIT_MAIN_ONLY))
		module->fragile = cause;
}

static void mark_all_metadata(TiaImpact *impact, TiaModule *module, const TiaCause *cause)
{
	for (guint unit = 0; unit < module->source->outline->n_units; unit++) {
		if (tia_module_unit(module, unit)->shape.prints[TIA_PRINT_META])
			tia_rule_metadata(impact, module, unit, cause);
		/* Those of an inner function are evaluated, or not, when the outer one runs. */
		const TiaUsage *body = &tia_module_unit(module, unit)->body;
		for (guint i = 0; i < body->n_refs; i++)
			if (body->refs[i].flags & TIA_REF_ANNOTATION)
				tia_mark_run(impact, module, unit, tia_hit(cause));
	}
}

/* What follows when a binding comes, goes or is written otherwise. */
static void mark_rebinding(TiaImpact *impact, TiaModule *module, const TiaShape *shape,
			   gboolean is_global, const TiaCause *cause)
{
	static const char postponing[] = "@__future__.annotations";
	make_fragile(module, shape, cause);
	if (shape->kind == TIA_UNIT_IMPORT &&
	    shape->prints[TIA_PRINT_HEAD] == tia_import_print(postponing, postponing))
		mark_all_metadata(impact, module, cause);
	/* An import that is gone may have been that of a fixture. */
	if (is_global && (shape->flags & TIA_UNIT_FIXTURE || shape->kind == TIA_UNIT_IMPORT))
		tia_rule_pytest_fixture(impact, module, shape->name, shape->flags, cause);
}

static void mark_new(TiaImpact *impact, TiaModule *module, guint unit, const TiaCause *cause)
{
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	if (shape->kind == TIA_UNIT_INNER)
		return;
	mark_rebinding(impact, module, shape,
		       tia_outline_owner(module->source->outline, unit) == TIA_NO_UNIT, cause);
	tia_mark_definition(impact, module, unit, tia_hit(cause), 0);
	tia_rule_new_imports(impact, module, unit, cause);
	if (shape->kind == TIA_UNIT_OPAQUE || g_str_equal(shape->name, "__doc__"))
		g_hash_table_insert(module->documented, g_strdup(*shape->name ? "" : "*"),
				    (gpointer)cause);
}

/* The class that held an old unit: FALSE if that is gone, else its number now or TIA_NO_UNIT. */
static gboolean find_owner(const TiaImpact *impact, const TiaModule *module, guint old,
			   guint *owner)
{
	const TiaMapUnit *units = tia_map_unit(impact->map, module->file->first_unit);
	do
		old = units[old].shape.parent;
	while (old != TIA_NO_UNIT && units[old].shape.kind == TIA_UNIT_STATEMENT);
	*owner = old == TIA_NO_UNIT ? old : module->pairing->new_of[old];
	return old == TIA_NO_UNIT ||
	       (*owner != TIA_NO_UNIT && units[old].shape.kind == TIA_UNIT_CLASS);
}

/* A compound statement binds its names on some paths only. */
static gboolean is_still_bound(const TiaModule *module, const TiaShape *was, guint old)
{
	guint unit = module->pairing->new_of[old];
	if (unit == TIA_NO_UNIT)
		return FALSE;
	const TiaUnit *now = tia_module_unit(module, unit);
	return was->kind == TIA_UNIT_STATEMENT ? now->head.flags & TIA_USE_UNCONDITIONAL &&
							 g_str_equal(was->name, now->shape.name)
					       : was->parent == TIA_NO_UNIT;
}

static void mark_old(TiaImpact *impact, TiaModule *module, guint old, const TiaCause *cause)
{
	guint index = module->file->first_unit + old;
	const TiaShape *shape = &tia_map_unit(impact->map, index)->shape;
	tia_mark_add(&impact->units[index], tia_hit(cause));
	impact->has_news = TRUE;
	tia_mark_relation(impact, TIA_FACT_RUNS, module->source->path, tia_hit(cause));
	guint owner;
	if (shape->kind == TIA_UNIT_INNER ||
	    shape->flags & (TIA_UNIT_MAIN_ONLY | TIA_UNIT_OVERLOAD))
		return;
	tia_readers_index(impact);
	tia_rule_old_effects(impact, module, index, tia_hit(cause));
	tia_rule_lost_imports(impact, module, index, cause);
	if (shape->kind == TIA_UNIT_CLASS)
		tia_rule_class(impact, module, TIA_NO_UNIT, tia_hit(cause));
	if (!find_owner(impact, module, old, &owner))
		return;
	mark_rebinding(impact, module, shape, owner == TIA_NO_UNIT, cause);
	TiaMask gone = is_still_bound(module, shape, old) ? 0 : TIA_GONE;
	tia_mark_bound_names(impact, module, owner, shape, (TiaMark){TIA_HIT | gone, cause});
}

static void mark_signature(TiaImpact *impact, TiaModule *module, guint unit, guint owner)
{
	const TiaCause *cause = changed(impact, module, unit, "changed its signature");
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	make_fragile(module, shape, cause);
	tia_mark_run(impact, module, unit, tia_hit(cause));
	tia_rule_metadata(impact, module, unit, cause);
	tia_rule_member(impact, module, owner, shape->name, TIA_MEMBER_SIGNATURE, cause);
}

/* Parameters that only name things change nothing at import. A default can. */
static gboolean evaluates_nothing(const TiaUnit *unit)
{
	for (guint i = 0; i < unit->head.n_refs; i++) {
		guint flags = unit->head.refs[i].flags;
		if (flags & TIA_REF_CALLED && !(flags & (TIA_REF_ANNOTATION | TIA_REF_DECORATOR)))
			return FALSE;
	}
	return !(unit->shape.flags & (TIA_UNIT_FIXTURE | TIA_UNIT_OVERLOAD));
}

static void compare(TiaImpact *impact, TiaModule *module, guint unit, guint old)
{
	const TiaUnit *now = tia_module_unit(module, unit);
	const TiaDigest *was =
		tia_map_unit(impact->map, module->file->first_unit + old)->shape.prints;
	gboolean differs[TIA_N_PRINTS];
	for (int part = 0; part < TIA_N_PRINTS; part++)
		differs[part] = was[part] != now->shape.prints[part];
	gboolean moved = module->pairing->moved[unit];
	guint owner = tia_outline_owner(module->source->outline, unit);

	if (differs[TIA_PRINT_BODY])
		tia_mark_run(impact, module, unit,
			     tia_hit(changed(impact, module, unit, "changed")));
	if (differs[TIA_PRINT_HEAD] && !differs[TIA_PRINT_DECORATORS] && !moved &&
	    owner != TIA_NO_UNIT && now->shape.kind == TIA_UNIT_FUNCTION &&
	    evaluates_nothing(now)) {
		mark_signature(impact, module, unit, owner);
	} else if (differs[TIA_PRINT_HEAD] || differs[TIA_PRINT_DECORATORS] || moved) {
		const TiaCause *cause = changed(impact, module, unit, moved ? "moved" : "changed");
		mark_new(impact, module, unit, cause);
		mark_old(impact, module, old, cause);
	}
	if (module->pairing->is_shuffled[unit] && now->shape.kind == TIA_UNIT_CLASS)
		tia_rule_member(impact, module, unit, "", TIA_MEMBER_ORDER,
				changed(impact, module, unit, "has its members in another order"));
	if (differs[TIA_PRINT_META]) {
		const TiaCause *cause =
			changed(impact, module, unit, "changed its docstring or annotations");
		if (now->shape.kind != TIA_UNIT_INNER)
			make_fragile(module, &now->shape, cause);
		tia_rule_metadata(impact, module, unit, cause);
	}
}

static const TiaCause *removed(TiaImpact *impact, const TiaModule *module, guint old)
{
	const TiaMapUnit *units = tia_map_unit(impact->map, module->file->first_unit);
	g_autoptr(GString) label = g_string_new(units[old].shape.name);
	g_string_replace(label, " ", ", ", 0);
	for (guint outer = units[old].shape.parent; outer != TIA_NO_UNIT;
	     outer = units[outer].shape.parent)
		if (units[outer].shape.kind != TIA_UNIT_STATEMENT)
			g_string_prepend(g_string_prepend_c(label, '.'), units[outer].shape.name);
	return tia_plan_cause(impact->plan, NULL, module->source->path, 0, "%s removed",
			      *units[old].shape.name ? label->str : "a statement");
}

/* Even the annotation of a local variable, which no fingerprint has, may be checked. */
static void mark_all_runs(TiaImpact *impact, TiaModule *module)
{
	TiaMark mark = tia_hit(tia_plan_cause(impact->plan, NULL, module->source->path, 0,
					      "changed, and an import hook rewrites it"));
	for (guint unit = 0; unit < module->source->outline->n_units; unit++)
		tia_mark_run(impact, module, unit, mark);
}

void tia_rule_units(TiaImpact *impact, TiaModule *module, gboolean is_wholly_changed)
{
	const TiaPairing *pairing = module->pairing;
	const TiaOutline *outline = module->source->outline;
	const TiaCause *whole = NULL;
	if (is_wholly_changed ||
	    (outline->n_units && outline->units[0].shape.kind == TIA_UNIT_OPAQUE &&
	     tia_module_old_unit(module, 0) == TIA_NO_UNIT))
		whole = tia_plan_cause(impact->plan, NULL, module->source->path, 0, "changed%s",
				       is_wholly_changed ? "" : ", and cannot be outlined");
	if (whole)
		g_hash_table_insert(module->documented, g_strdup("*"), (gpointer)whole);

	for (guint unit = 0; unit < outline->n_units; unit++) {
		guint old = pairing ? pairing->old_of[unit] : TIA_NO_UNIT;
		if (old != TIA_NO_UNIT && !whole)
			compare(impact, module, unit, old);
		else
			mark_new(impact, module, unit,
				 whole ? whole : changed(impact, module, unit, "added"));
	}
	for (guint old = 0; pairing && old < module->file->n_units; old++)
		if (whole || pairing->new_of[old] == TIA_NO_UNIT)
			mark_old(impact, module, old, whole ? whole : removed(impact, module, old));
	if (module->flags & TIA_FILE_REWRITTEN)
		mark_all_runs(impact, module);
	if (!pairing || !pairing->is_reordered)
		return;
	const TiaCause *reordered =
		tia_plan_cause(impact->plan, NULL, module->source->path, 0, "reordered");
	module->fragile = module->fragile ? module->fragile : reordered;
	tia_rule_import_order(impact, module, reordered);
}
