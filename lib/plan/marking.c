/* Marks one thing, and what follows from that at once. */

#include "plan/analysis.h"

void tia_mark_run(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark)
{
	guint old = tia_module_old_unit(module, unit);
	if (old != TIA_NO_UNIT &&
	    tia_mark_add(&impact->units[old], tia_mark_only(mark, ~(TiaMask)TIA_GONE)))
		impact->has_news = TRUE;
}

TiaMark *tia_relation_mark(const TiaImpact *impact, TiaFactKind kind, const char *key)
{
	g_autofree char *identity = g_strdup_printf("%d %s", kind, key);
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(impact->relations, identity));
	return position ? &impact->facts[position - 1] : NULL;
}

void tia_mark_relation(TiaImpact *impact, TiaFactKind kind, const char *key, TiaMark mark)
{
	TiaMark *known = tia_relation_mark(impact, kind, key);
	if (known && tia_mark_add(known, mark))
		impact->has_news = TRUE;
}

void tia_mark_symbol(TiaImpact *impact, TiaModule *module, const char *name, TiaMark mark)
{
	TiaSymbol *symbol = tia_module_symbol(impact, module, name);
	TiaMask fresh = tia_mark_add(&symbol->mark, mark);
	if (fresh && !symbol->unspread)
		g_queue_push_tail(&impact->unspread, symbol);
	symbol->unspread |= fresh;
}

static const TiaCause *link_use(TiaImpact *impact, const TiaReader *reader, const char *name,
				const TiaCause *from)
{
	if (tia_module_unit(reader->module, reader->unit)->shape.kind == TIA_UNIT_IMPORT)
		return tia_module_cause(impact, reader->module, reader->unit, from, "is imported");
	g_autofree char *text = g_strdup_printf(
		reader->pattern ? "can reach %s by a computed name" : "uses %s", name);
	return tia_module_cause(impact, reader->module, reader->unit, from, text);
}

void tia_mark_reader(TiaImpact *impact, const TiaReader *reader, const char *name, TiaMark mark)
{
	TiaModule *module = reader->module;
	if (!tia_budget_work(impact->budget, 1))
		return;
	if (!reader->is_held)
		mark.mask &= ~(TiaMask)TIA_HOLDS_FUNCTION;
	if (mark.mask & TIA_HIT)
		mark.cause = link_use(impact, reader, name, mark.cause);
	if (reader->flags & TIA_REF_ANNOTATION) {
		if (mark.mask & TIA_GONE && reader->in_head && !module->fragile)
			module->fragile = mark.cause;
		if (mark.mask & TIA_HIT && reader->in_head)
			tia_rule_metadata(impact, module, reader->unit, mark.cause);
		else if (mark.mask & TIA_HIT)
			tia_mark_run(impact, module, reader->unit,
				     (TiaMark){mark.mask & TIA_GONE ? TIA_HIT : TIA_HOLDS_FUNCTION,
					       mark.cause});
		else if (mark.mask & (TIA_HOLDS_FUNCTION | TIA_HOLDS_CLASS))
			tia_rule_annotated(impact, reader, mark.cause);
		return;
	}
	tia_mark_run(impact, module, reader->unit, mark);
	if (reader->in_head && !(reader->flags & TIA_REF_DEFERRED))
		tia_mark_definition(impact, module, reader->unit, mark, 0);
}

void tia_mark_bound_names(TiaImpact *impact, TiaModule *module, guint owner, const TiaShape *shape,
			  TiaMark mark)
{
	g_auto(GStrv) names =
		g_strsplit(shape->kind == TIA_UNIT_OPAQUE ? "*" : shape->name, " ", -1);
	for (char **name = names; *name; name++) {
		if (owner == TIA_NO_UNIT)
			tia_mark_symbol(impact, module, *name, mark);
		else if (mark.mask & TIA_HIT && shape->flags & TIA_UNIT_FIXTURE)
			tia_mark_definition(impact, module, owner, tia_hit(mark.cause), 0);
		else if (mark.mask & TIA_HIT)
			tia_rule_member(impact, module, owner, *name,
					shape->kind == TIA_UNIT_FUNCTION ? TIA_MEMBER_METHOD
									 : TIA_MEMBER_VALUE,
					mark.cause);
	}
	/* Whoever uses a class has what its members hold. */
	TiaMask held = (TIA_HOLDERS | TIA_USES_LIBRARY) & ~(TiaMask)TIA_HOLDS_FUNCTION;
	if (owner != TIA_NO_UNIT && mark.mask & held)
		tia_mark_definition(impact, module, owner, tia_mark_only(mark, held), 0);
}

static void mark_nested(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark)
{
	const TiaOutline *outline = module->source->outline;
	for (guint i = unit + 1;
	     i < outline->n_units && outline->units[i].shape.parent != TIA_NO_UNIT &&
	     outline->units[i].shape.parent >= unit;
	     i++)
		if (outline->units[i].shape.parent == unit)
			tia_mark_definition(impact, module, i, mark, 0);
}

static void mark_definition(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark,
			    TiaMask local)
{
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	TiaDefinition *definition = &module->definitions[unit];
	definition->local |= local;
	TiaMask fresh = tia_mark_add(&definition->mark, mark);
	TiaMask all = definition->mark.mask | definition->local;
	all |= definition->as_member & (all & TIA_NAMERS) >> 1;
	TiaMark settled =
		tia_watches_settle(impact->watches, (TiaMark){all, definition->mark.cause});
	fresh |= tia_mark_add(&definition->mark, tia_mark_only(settled, TIA_HIT));
	if (!fresh || shape->kind == TIA_UNIT_INNER)
		return;

	mark = tia_mark_only(definition->mark, fresh);
	tia_mark_relation(impact, TIA_FACT_RUNS, module->source->path, mark);
	if (shape->flags & TIA_UNIT_MAIN_ONLY)
		return;
	if (fresh & (shape->kind == TIA_UNIT_IMPORT ? TIA_GONE : TIA_HIT) && !module->fragile)
		module->fragile = mark.cause;
	if (shape->flags & TIA_UNIT_OVERLOAD)
		return;
	tia_mark_run(impact, module, unit, tia_mark_only(mark, ~(TiaMask)TIA_HOLDS_FUNCTION));
	if (shape->kind != TIA_UNIT_IMPORT)
		mark.mask &= ~(TiaMask)TIA_GONE;
	tia_mark_bound_names(impact, module, tia_outline_owner(module->source->outline, unit),
			     shape, mark);
	if (!(fresh & TIA_TAINTS))
		return;
	if (shape->kind == TIA_UNIT_STATEMENT && fresh & TIA_HIT)
		mark_nested(impact, module, unit, tia_hit(mark.cause));
	if (shape->kind == TIA_UNIT_CLASS)
		tia_rule_class(impact, module, unit, mark);
	tia_rule_effects(impact, module, unit, tia_mark_only(mark, TIA_TAINTS));
	tia_rule_pytest_collection(impact, module, unit, mark);
}

void tia_mark_definition(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark,
			 TiaMask local)
{
	tia_readers_index(impact);
	if (!tia_budget_enter(impact->budget))
		return;
	mark_definition(impact, module, unit, mark, local);
	tia_budget_leave(impact->budget);
}
