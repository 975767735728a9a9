/* Marks one thing, and what follows from that at once. */

#include "select/analysis.h"

#include <string.h>

void tia_mark_run(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark)
{
	guint old = tia_module_old_unit(module, unit);
	if (old != TIA_NO_UNIT && tia_mark_add(&impact->units[old], mark))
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

void tia_mark_lookup(TiaImpact *impact, const char *owner, const char *name, TiaMark mark)
{
	g_autofree char *key = g_strconcat(owner, ":", name, NULL);
	g_autofree char *kept = g_strconcat(key, TIA_KEPT_BY_LIBRARY, NULL);
	const TiaMark *known = tia_relation_mark(impact, TIA_FACT_LOOKUP, kept);
	tia_mark_relation(impact, TIA_FACT_LOOKUP, key, mark);
	if (!known)
		return;
	tia_mark_relation(impact, TIA_FACT_LOOKUP, kept, tia_mark_only(mark, ~(TiaMask)TIA_HIT));
	if (mark.mask & TIA_HIT && !(known->mask & TIA_HOLDERS))
		tia_rule_kept_lookup(impact, kept, mark.cause);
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
	g_autofree char *text = g_strdup_printf(reader->pattern && !strchr(name, ' ')
							? "can reach %s by a computed name"
							: "uses %s",
						name);
	return tia_module_cause(impact, reader->module, reader->unit, from, text);
}

void tia_mark_bound_names(TiaImpact *impact, TiaModule *module, guint owner, const TiaShape *shape,
			  TiaMark mark)
{
	g_autofree char *class = owner == TIA_NO_UNIT ? NULL : tia_module_dotted(module, owner);
	g_auto(GStrv) names =
		g_strsplit(shape->kind == TIA_UNIT_OPAQUE ? "*" : shape->name, " ", -1);
	for (char **name = names; *name; name++)
		if (class)
			tia_rule_member(impact, class, *name,
					shape->kind == TIA_UNIT_FUNCTION &&
							!(shape->flags & TIA_UNIT_FIXTURE)
						? TIA_MEMBER_METHOD
						: TIA_MEMBER_VALUE,
					mark);
		else
			tia_mark_symbol(impact, module, *name, mark);
}

/* Where no survey tells what a unit has built, all that it binds counts as changed. */
static void mark_products(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark)
{
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	if (shape->kind == TIA_UNIT_INNER ||
	    shape->flags & (TIA_UNIT_MAIN_ONLY | TIA_UNIT_OVERLOAD) ||
	    !tia_mark_add(&module->products[unit], mark) || !tia_budget_enter(impact->budget))
		return;
	tia_mark_run(impact, module, unit, mark);
	tia_mark_bound_names(impact, module, tia_outline_owner(module->source->outline, unit),
			     shape, mark);
	if (shape->kind == TIA_UNIT_CLASS) {
		g_autofree char *class = tia_module_dotted(module, unit);
		tia_rule_class(impact, class, mark);
	}
	tia_budget_leave(impact->budget);
}

void tia_doubt_module(TiaImpact *impact, TiaModule *module, const TiaCause *cause)
{
	const char *path = module->source->path;
	tia_mark_relation(impact, TIA_FACT_RUNS, path, tia_hit(cause));
	gboolean is_resident = (module->flags & TIA_FILE_RESIDENT) != 0;
	if (is_resident)
		tia_need_survey(impact, cause);
	if (!is_resident || !tia_is_surveyed(impact, module))
		tia_mark_relation(impact, TIA_FACT_IMPORTS, path, tia_hit(cause));
}

void tia_doubt(TiaImpact *impact, TiaModule *module, guint unit, const TiaCause *cause)
{
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	if (module->doubts[unit] || shape->kind == TIA_UNIT_INNER)
		return;
	module->doubts[unit] = cause;
	impact->has_news = TRUE;
	if (shape->flags & TIA_UNIT_MAIN_ONLY) {
		tia_mark_relation(impact, TIA_FACT_RUNS, module->source->path, tia_hit(cause));
		return;
	}
	tia_doubt_module(impact, module, cause);
	if (!tia_is_surveyed(impact, module))
		mark_products(impact, module, unit, tia_hit(cause));
}

void tia_mark_reader(TiaImpact *impact, const TiaReader *reader, const char *name, TiaMark mark)
{
	TiaModule *module = reader->module;
	if (!tia_budget_work(impact->budget, 1))
		return;
	gboolean is_hit = (mark.mask & TIA_HIT) != 0;
	if (is_hit)
		mark.cause = link_use(impact, reader, name, mark.cause);
	gboolean is_annotation = (reader->flags & TIA_REF_ANNOTATION) != 0;
	/* A lambda runs later, and so may what a decorator was told, as for a patch. */
	if (!is_annotation || !reader->in_head)
		tia_mark_run(impact, module, reader->unit,
			     is_annotation ? tia_mark_only(mark, TIA_HIT) : mark);
	if (!reader->in_head || reader->flags & TIA_REF_DEFERRED)
		return;
	/* A survey has only the text of an annotation that is evaluated later. */
	if (is_annotation && is_hit)
		tia_rule_metadata(impact, module, reader->unit, "__annotations__", mark.cause);
	/* It names the globals of a module, and does not see what tests leave in an object. */
	if (!is_annotation && (reader->pattern || impact->is_among_tests))
		mark_products(impact, module, reader->unit, mark);
	if (is_hit && !impact->is_among_tests)
		tia_doubt(impact, module, reader->unit, mark.cause);
}

TiaMark tia_settle(const TiaImpact *impact, TiaMark mark)
{
	mark = tia_mark_only(mark, TIA_TAINTS | TIA_HOLDERS);
	return tia_mark_only(tia_watches_settle(impact->watches, mark), TIA_HIT);
}

TiaMark tia_settle_unseen(const TiaImpact *impact, TiaMark mark)
{
	mark.mask |= impact->touch_bits;
	return tia_settle(impact, mark);
}
