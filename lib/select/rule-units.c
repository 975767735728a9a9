/* Compares a module, unit by unit, with what the evidence saw, and marks each difference. */

#include "select/marking.h"

#include <string.h>

static const TiaCause *changed(TiaMarking *marking, TiaModule *module, guint unit, const char *text)
{
	return tia_module_cause(marking, module, unit, NULL, text);
}

/* Takes `label`. */
static void doubt_docstring(TiaModule *module, char *label, const TiaCause *cause)
{
	if (!module->documented)
		module->documented = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_hash_table_insert(module->documented, label, (gpointer)cause);
}

/* Those of an inner function are evaluated, or not, when the outer one runs. */
static void mark_inner_annotations(TiaMarking *marking, TiaModule *module, const TiaCause *cause)
{
	for (guint unit = 0; unit < module->source->outline->n_units; unit++) {
		const TiaUsage *body = &tia_module_unit(module, unit)->body;
		for (guint i = 0; i < body->n_refs; i++)
			if (body->refs[i].flags & TIA_REF_ANNOTATION)
				tia_mark_run(marking, module, unit, tia_hit(cause));
	}
}

/* What follows when a binding comes, goes or is written otherwise, whatever a survey says. */
static void mark_rebinding(TiaMarking *marking, TiaModule *module, const TiaShape *shape,
			   const TiaCause *cause)
{
	static const char postponing[] = "@__future__.annotations";
	if (shape->kind == TIA_UNIT_IMPORT &&
	    shape->prints[TIA_PRINT_HEAD] == tia_import_print(postponing, postponing))
		mark_inner_annotations(marking, module, cause);
	if (shape->kind == TIA_UNIT_FUNCTION && shape->parent == TIA_NO_UNIT &&
	    !(shape->flags & TIA_UNIT_OVERLOAD))
		tia_mark_symbol(marking, module, shape->name, tia_hit(cause));
}

/* Whether all that a new unit does at import is to bind its own name, unseen by any library. */
static gboolean is_inert(TiaMarking *marking, const TiaModule *module, guint index)
{
	const TiaUnit *unit = tia_module_unit(module, index);
	if (unit->shape.kind != TIA_UNIT_FUNCTION || unit->shape.parent != TIA_NO_UNIT ||
	    unit->head.n_refs || unit->shape.prints[TIA_PRINT_DECORATORS] || !module->pairing ||
	    module->is_wholly_changed || module->pairing->old_of[index] != TIA_NO_UNIT)
		return FALSE;
	g_autofree char *listed = g_strconcat(module->source->path, ":__dict__", NULL);
	return tia_source_bindings(module->source, unit->shape.name)->len == 1 &&
	       !tia_relation_mark(marking, TIA_FACT_NAMED, listed);
}

static void mark_new(TiaMarking *marking, TiaModule *module, guint unit, const TiaCause *cause)
{
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	mark_rebinding(marking, module, shape, cause);
	if (!is_inert(marking, module, unit)) {
		tia_doubt(marking, module, unit, cause);
	} else {
		tia_mark_lookup(marking, module->source->path, "__dir__", tia_hit(cause));
		if (module->flags & TIA_FILE_TESTS)
			tia_reopen(marking, module->file - tia_map_file(marking->map, 0), cause,
				   TRUE);
	}
	if (shape->kind == TIA_UNIT_OPAQUE || g_str_equal(shape->name, "__doc__"))
		doubt_docstring(module, g_strdup(*shape->name ? "" : "*"), cause);
}

/* The class that held an old unit: FALSE if that is gone, else its number now or TIA_NO_UNIT. */
static gboolean find_owner(const TiaMarking *marking, const TiaModule *module, guint old,
			   guint *owner)
{
	const TiaMapUnit *units = tia_map_unit(marking->map, module->file->first_unit);
	do
		old = units[old].shape.parent;
	while (old != TIA_NO_UNIT && units[old].shape.kind == TIA_UNIT_STATEMENT);
	*owner = old == TIA_NO_UNIT ? old : module->pairing->new_of[old];
	return old == TIA_NO_UNIT ||
	       (*owner != TIA_NO_UNIT && units[old].shape.kind == TIA_UNIT_CLASS);
}

static void mark_old(TiaMarking *marking, TiaModule *module, guint old, const TiaCause *cause)
{
	guint index = module->file->first_unit + old, owner;
	const TiaShape *shape = &tia_map_unit(marking->map, index)->shape;
	tia_mark_add(&marking->units[index], tia_hit(cause));
	marking->has_news = TRUE;
	if (shape->kind == TIA_UNIT_INNER || shape->flags & TIA_UNIT_MAIN_ONLY) {
		tia_mark_relation(marking, TIA_FACT_RUNS, module->source->path, tia_hit(cause));
		return;
	}
	mark_rebinding(marking, module, shape, cause);
	tia_doubt_module(marking, module, cause);
	if (shape->flags & TIA_UNIT_ACTS && shape->kind == TIA_UNIT_STATEMENT && !*shape->name)
		module->lost_action = cause;
	if (shape->flags & TIA_UNIT_ACTS_UNSEEN && module->flags & TIA_FILE_RESIDENT)
		tia_mark_add(&marking->everyone,
			     tia_hit(tia_cause_new(marking->causes, cause, NULL, 0,
						   "that " TIA_ACTS_UNSEEN)));
	if (!tia_is_surveyed(marking, module) && find_owner(marking, module, old, &owner))
		tia_mark_bound_names(marking, module, owner, shape, tia_hit(cause));
}

static void mark_metadata(TiaMarking *marking, TiaModule *module, guint unit)
{
	const TiaCause *cause =
		changed(marking, module, unit, "changed its docstring or annotations");
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	if (shape->kind != TIA_UNIT_STATEMENT)
		doubt_docstring(module, tia_outline_label(module->source->outline, unit), cause);
	if (shape->kind != TIA_UNIT_INNER)
		tia_doubt_module(marking, module, cause);
	if (shape->kind != TIA_UNIT_INNER && tia_is_surveyed(marking, module))
		return;
	tia_rule_metadata(marking, module, unit, "__doc__", cause);
	tia_rule_metadata(marking, module, unit, "__annotations__", cause);
	/* What a function has made at import keeps what its decorators have read. */
	if (shape->kind == TIA_UNIT_INNER &&
	    tia_module_unit(module, unit)->head.flags & TIA_USE_WRAPPED)
		tia_mark_run(marking, module, shape->parent, tia_hit(cause));
	else
		tia_doubt(marking, module, unit, cause);
}

static void compare(TiaMarking *marking, TiaModule *module, guint unit, guint old)
{
	const TiaUnit *now = tia_module_unit(module, unit);
	const TiaDigest *was =
		tia_map_unit(marking->map, module->file->first_unit + old)->shape.prints;
	gboolean differs[TIA_N_PRINTS];
	for (int part = 0; part < TIA_N_PRINTS; part++)
		differs[part] = was[part] != now->shape.prints[part];

	if (differs[TIA_PRINT_BODY])
		tia_mark_run(marking, module, unit,
			     tia_hit(changed(marking, module, unit, "changed")));
	if (differs[TIA_PRINT_HEAD] || differs[TIA_PRINT_DECORATORS]) {
		const TiaCause *cause = changed(marking, module, unit, "changed");
		mark_new(marking, module, unit, cause);
		mark_old(marking, module, old, cause);
	} else if (module->pairing->moved[unit] || module->pairing->is_shuffled[unit]) {
		tia_doubt(marking, module, unit,
			  changed(marking, module, unit,
				  module->pairing->moved[unit] ? "moved"
							       : "has its parts in another order"));
	}
	if (differs[TIA_PRINT_META])
		mark_metadata(marking, module, unit);
}

static const TiaCause *removed(TiaMarking *marking, const TiaModule *module, guint old)
{
	const TiaMapUnit *units = tia_map_unit(marking->map, module->file->first_unit);
	g_autoptr(GString) label = g_string_new(units[old].shape.name);
	g_string_replace(label, " ", ", ", 0);
	for (guint outer = units[old].shape.parent; outer != TIA_NO_UNIT;
	     outer = units[outer].shape.parent)
		if (units[outer].shape.kind != TIA_UNIT_STATEMENT)
			g_string_prepend(g_string_prepend_c(label, '.'), units[outer].shape.name);
	return tia_cause_new(marking->causes, NULL, module->source->path, 0, "%s removed",
			     *units[old].shape.name ? label->str : "a statement");
}

/* Even the annotation of a local variable, which no fingerprint has, may be checked. */
static void mark_all_runs(TiaMarking *marking, TiaModule *module)
{
	TiaMark mark = tia_hit(tia_cause_new(marking->causes, NULL, module->source->path, 0,
					     "changed, and an import hook rewrites it"));
	for (guint unit = 0; unit < module->source->outline->n_units; unit++)
		tia_mark_run(marking, module, unit, mark);
}

void tia_rule_units(TiaMarking *marking, TiaModule *module, gboolean is_wholly_changed)
{
	const TiaPairing *pairing = module->pairing;
	const TiaOutline *outline = module->source->outline;
	const TiaCause *whole = NULL;
	if (is_wholly_changed ||
	    (outline->n_units && outline->units[0].shape.kind == TIA_UNIT_OPAQUE &&
	     tia_module_old_unit(module, 0) == TIA_NO_UNIT))
		whole = tia_cause_new(marking->causes, NULL, module->source->path, 0, "changed%s",
				      is_wholly_changed ? "" : ", and cannot be outlined");
	module->is_wholly_changed = is_wholly_changed;
	if (whole)
		doubt_docstring(module, g_strdup("*"), whole);

	for (guint unit = 0; unit < outline->n_units; unit++) {
		guint old = pairing ? pairing->old_of[unit] : TIA_NO_UNIT;
		if (old != TIA_NO_UNIT && !whole)
			compare(marking, module, unit, old);
		else
			mark_new(marking, module, unit,
				 whole ? whole : changed(marking, module, unit, "added"));
	}
	for (guint old = 0; pairing && old < module->file->n_units; old++)
		if (whole || pairing->new_of[old] == TIA_NO_UNIT)
			mark_old(marking, module, old,
				 whole ? whole : removed(marking, module, old));
	if (module->flags & TIA_FILE_REWRITTEN)
		mark_all_runs(marking, module);
	if (pairing && pairing->is_reordered)
		tia_doubt_module(
			marking, module,
			tia_cause_new(marking->causes, NULL, module->source->path, 0, "reordered"));
}
