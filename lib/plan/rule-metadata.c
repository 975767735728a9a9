/* A docstring or an annotation selects its doctests, and the tests that could read it. */

#include "plan/analysis.h"

#include "plan/lore.h"

#include <string.h>

typedef struct {
	TiaImpact *impact;
	gboolean was_followed; /* the project's code ran with the unit, and shows what it reads */
	gboolean is_base;
	gboolean may_read;
} Decoration;

static void inspect_decorator(const TiaStep *step, gpointer data)
{
	Decoration *decoration = data;
	if (step->kind == TIA_STEP_EXTERNAL && decoration->is_base)
		decoration->may_read |= g_str_equal(step->name, "cmd.Cmd");
	else if (step->kind == TIA_STEP_EXTERNAL)
		decoration->may_read |= !tia_lore_ignores_metadata(step->name) &&
					!g_str_has_prefix(step->name, "dataclasses.");
	else if (step->kind == TIA_STEP_OBJECT && !decoration->is_base)
		decoration->may_read |= !decoration->was_followed;
}

static gboolean makes_property(TiaImpact *impact, TiaPlace place)
{
	const TiaUsage *head = &tia_place_unit(place)->head;
	for (guint i = 0; i < head->n_refs; i++)
		if (head->refs[i].flags & TIA_REF_DECORATOR &&
		    tia_name_must_be(impact->program, place, head->refs[i].chain,
				     tia_lore_makes_property))
			return TRUE;
	return FALSE;
}

/* Whether a method is a property, or a later part of one, as under `@size.setter`. */
static gboolean is_property(TiaImpact *impact, TiaPlace method)
{
	const TiaOutline *outline = method.source->outline;
	guint owner = tia_outline_owner(outline, method.unit);
	for (guint i = owner; (i = tia_outline_next_member(outline, owner, i)) <= method.unit;)
		if (g_str_equal(outline->units[i].shape.name, tia_place_unit(method)->shape.name))
			return makes_property(impact, (TiaPlace){method.source, i});
	return FALSE;
}

static gboolean is_property_part(TiaImpact *impact, TiaPlace method, const char *chain)
{
	const char *name = tia_place_unit(method)->shape.name;
	return g_str_has_prefix(chain, name) && chain[strlen(name)] == '.' &&
	       is_property(impact, method);
}

static gboolean has_reading_decorator(TiaImpact *impact, TiaModule *module, guint unit)
{
	const TiaUsage *head = &tia_module_unit(module, unit)->head;
	guint old = tia_module_old_unit(module, unit);
	Decoration decoration = {impact,
				 old != TIA_NO_UNIT && tia_map_unit(impact->map, old)->context,
				 FALSE, FALSE};
	for (guint i = 0; i < head->n_refs; i++) {
		const TiaRef *ref = &head->refs[i];
		decoration.is_base = (ref->flags & TIA_REF_BASE) != 0;
		if (ref->flags & (TIA_REF_DECORATOR | TIA_REF_BASE) &&
		    !is_property_part(impact, (TiaPlace){module->source, unit}, ref->chain))
			tia_resolve_in_head(impact->program, (TiaPlace){module->source, unit},
					    ref->chain, inspect_decorator, &decoration);
	}
	return decoration.may_read;
}

static void mark_method(TiaImpact *impact, TiaModule *module, guint unit, guint owner,
			const TiaCause *cause)
{
	const char *name = tia_module_unit(module, unit)->shape.name;
	const GArray *readers = g_hash_table_lookup(impact->attributes, name);
	/* Reading a property gives its value, and not the function. */
	TiaMark held = {is_property(impact, (TiaPlace){module->source, unit}) ? TIA_HOLDS_CLASS
									      : TIA_HOLDS_FUNCTION,
			cause};
	for (guint i = 0; readers && i < readers->len; i++)
		if (g_array_index(readers, TiaReader, i).is_held)
			tia_mark_reader(impact, &g_array_index(readers, TiaReader, i), name, held);
	tia_mark_relation(impact, TIA_FACT_MENTION, name, (TiaMark){TIA_HOLDS_CLASS, cause});
	/* inspect.signature() of a class is that of its constructor. */
	TiaMask of_class = g_str_has_prefix(name, "__") ? TIA_HOLDS_CLASS : TIA_HOLDS_METHODS_CLASS;
	tia_mark_definition(
		impact, module, owner,
		(TiaMark){has_reading_decorator(impact, module, owner) ? TIA_HIT : of_class, cause},
		0);
}

void tia_rule_metadata(TiaImpact *impact, TiaModule *module, guint unit, const TiaCause *cause)
{
	tia_readers_index(impact);
	const TiaOutline *outline = module->source->outline;
	const TiaShape *shape = &outline->units[unit].shape;
	guint owner = tia_outline_owner(outline, unit);
	if (shape->flags & TIA_UNIT_OVERLOAD)
		return;
	if (shape->kind == TIA_UNIT_STATEMENT) {
		/* The annotations of a class that is not plain may declare its fields. */
		TiaMark mark = {TIA_HOLDS_CLASS, cause};
		if (owner != TIA_NO_UNIT &&
		    tia_class_traits(impact, (TiaPlace){module->source, owner}))
			mark.mask = TIA_HIT;
		if (owner != TIA_NO_UNIT)
			tia_mark_definition(impact, module, owner, mark, 0);
		else
			tia_mark_symbol(impact, module, "__annotations__", mark);
		return;
	}
	if (module->flags & TIA_FILE_REWRITTEN)
		tia_mark_run(impact, module, unit, tia_hit(cause));
	g_hash_table_insert(module->documented, tia_outline_label(outline, unit), (gpointer)cause);
	TiaMask held = shape->kind == TIA_UNIT_CLASS ? TIA_HOLDS_CLASS : TIA_HOLDS_FUNCTION;
	tia_mark_definition(
		impact, module, unit,
		(TiaMark){has_reading_decorator(impact, module, unit) ? TIA_HIT : held, cause}, 0);
	if (owner != TIA_NO_UNIT && shape->kind == TIA_UNIT_FUNCTION)
		mark_method(impact, module, unit, owner, cause);
}

static gboolean declares_by_a_call(const TiaUsage *usage, gboolean has_defaults)
{
	for (guint i = 0; i < usage->n_refs; i++) {
		guint flags = usage->refs[i].flags;
		if (flags & TIA_REF_CALLED &&
		    (has_defaults ? !(flags & TIA_REF_DECORATOR) : flags & TIA_REF_ANNOTATION))
			return TRUE;
	}
	return FALSE;
}

/* In `Annotated[int, Depends(page)]` and `Page = Depends()`, one signature takes in another. */
void tia_rule_annotated(TiaImpact *impact, const TiaReader *reader, const TiaCause *cause)
{
	TiaModule *module = reader->module;
	const TiaUnit *unit = tia_module_unit(module, reader->unit);
	if (!declares_by_a_call(reader->in_head ? &unit->head : &unit->body,
				reader->in_head && unit->shape.kind == TIA_UNIT_FUNCTION))
		return;
	g_autofree char *label = tia_outline_label(module->source->outline, reader->unit);
	if (!reader->in_head)
		tia_mark_run(impact, module, reader->unit, (TiaMark){TIA_HOLDS_FUNCTION, cause});
	else if (!g_hash_table_contains(module->documented, label))
		tia_rule_metadata(impact, module, reader->unit, cause);
}
