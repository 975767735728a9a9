/* Marks one thing, and what follows from that at once. */

#include "select/marking.h"

#include <string.h>

void tia_mark_run(TiaMarking *marking, TiaModule *module, guint unit, TiaMark mark)
{
	guint old = tia_module_old_unit(module, unit);
	if (old != TIA_NO_UNIT && tia_mark_add(&marking->units[old], mark))
		marking->has_news = TRUE;
}

TiaMark *tia_relation_mark(const TiaMarking *marking, TiaFactKind kind, const char *key)
{
	g_autofree char *identity = g_strdup_printf("%d %s", kind, key);
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(marking->relations, identity));
	return position ? &marking->facts[position - 1] : NULL;
}

void tia_mark_relation(TiaMarking *marking, TiaFactKind kind, const char *key, TiaMark mark)
{
	TiaMark *known = tia_relation_mark(marking, kind, key);
	if (known && tia_mark_add(known, mark))
		marking->has_news = TRUE;
}

void tia_mark_lookup(TiaMarking *marking, const char *owner, const char *name, TiaMark mark)
{
	g_autofree char *key = g_strconcat(owner, ":", name, NULL);
	g_autofree char *kept = g_strconcat(key, TIA_KEPT_BY_LIBRARY, NULL);
	const TiaMark *known = tia_relation_mark(marking, TIA_FACT_LOOKUP, kept);
	tia_mark_relation(marking, TIA_FACT_LOOKUP, key, mark);
	if (!known)
		return;
	tia_mark_relation(marking, TIA_FACT_LOOKUP, kept, tia_mark_only(mark, ~(TiaMask)TIA_HIT));
	if (mark.mask & TIA_HIT && !(known->mask & TIA_HOLDERS))
		tia_rule_kept_lookup(marking, TIA_FACT_LOOKUP, kept, mark.cause);
}

void tia_mark_symbol(TiaMarking *marking, TiaModule *module, const char *name, TiaMark mark)
{
	TiaSymbol *symbol = tia_module_symbol(marking, module, name);
	TiaMask fresh = tia_mark_add(&symbol->mark, mark);
	if (fresh && !symbol->unspread)
		g_queue_push_tail(&marking->unspread, symbol);
	symbol->unspread |= fresh;
}

static const TiaCause *link_use(TiaMarking *marking, const TiaReader *reader, const char *name,
				const TiaCause *from)
{
	if (tia_module_unit(reader->module, reader->unit)->shape.kind == TIA_UNIT_IMPORT)
		return tia_module_cause(marking, reader->module, reader->unit, from, "is imported");
	g_autofree char *text = g_strdup_printf(reader->pattern && !strchr(name, ' ')
							? "can reach %s by a computed name"
							: "uses %s",
						name);
	return tia_module_cause(marking, reader->module, reader->unit, from, text);
}

void tia_mark_bound_names(TiaMarking *marking, TiaModule *module, guint owner,
			  const TiaShape *shape, TiaMark mark)
{
	g_autofree char *class = owner == TIA_NO_UNIT ? NULL : tia_module_dotted(module, owner);
	g_auto(GStrv) names =
		g_strsplit(shape->kind == TIA_UNIT_OPAQUE ? "*" : shape->name, " ", -1);
	for (char **name = names; *name; name++)
		if (class)
			tia_rule_member(marking, class, *name,
					shape->kind == TIA_UNIT_FUNCTION &&
							!(shape->flags & TIA_UNIT_FIXTURE)
						? TIA_MEMBER_METHOD
						: TIA_MEMBER_VALUE,
					mark);
		else
			tia_mark_symbol(marking, module, *name, mark);
}

/* Where no survey tells what a unit has built, all that it binds counts as changed. */
static void mark_products(TiaMarking *marking, TiaModule *module, guint unit, TiaMark mark)
{
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	if (shape->kind == TIA_UNIT_INNER ||
	    shape->flags & (TIA_UNIT_MAIN_ONLY | TIA_UNIT_OVERLOAD) ||
	    !tia_mark_add(&module->products[unit], mark) || !tia_budget_enter(marking->budget))
		return;
	tia_mark_run(marking, module, unit, mark);
	tia_mark_bound_names(marking, module, tia_outline_owner(module->source->outline, unit),
			     shape, mark);
	if (shape->kind == TIA_UNIT_CLASS) {
		g_autofree char *class = tia_module_dotted(module, unit);
		tia_rule_class(marking, class, mark);
	}
	tia_budget_leave(marking->budget);
}

void tia_doubt_module(TiaMarking *marking, TiaModule *module, const TiaCause *cause)
{
	const char *path = module->source->path;
	tia_mark_relation(marking, TIA_FACT_RUNS, path, tia_hit(cause));
	gboolean is_resident = (module->flags & TIA_FILE_RESIDENT) != 0;
	if (is_resident)
		tia_need_survey(marking, cause);
	if (!is_resident || !tia_is_surveyed(marking, module))
		tia_mark_relation(marking, TIA_FACT_IMPORTS, path, tia_hit(cause));
}

void tia_doubt(TiaMarking *marking, TiaModule *module, guint unit, const TiaCause *cause)
{
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	if (module->doubts[unit] || shape->kind == TIA_UNIT_INNER)
		return;
	module->doubts[unit] = cause;
	marking->has_news = TRUE;
	if (shape->flags & TIA_UNIT_MAIN_ONLY) {
		tia_mark_relation(marking, TIA_FACT_RUNS, module->source->path, tia_hit(cause));
		return;
	}
	tia_doubt_module(marking, module, cause);
	if (!tia_is_surveyed(marking, module))
		mark_products(marking, module, unit, tia_hit(cause));
}

void tia_mark_reader(TiaMarking *marking, const TiaReader *reader, const char *name, TiaMark mark)
{
	TiaModule *module = reader->module;
	if (!tia_budget_work(marking->budget, 1))
		return;
	gboolean is_hit = (mark.mask & TIA_HIT) != 0;
	if (is_hit)
		mark.cause = link_use(marking, reader, name, mark.cause);
	gboolean is_annotation = (reader->flags & TIA_REF_ANNOTATION) != 0;
	/* A lambda runs later, and so may what a decorator was told, as for a patch. */
	if (!is_annotation || !reader->in_head)
		tia_mark_run(marking, module, reader->unit,
			     is_annotation ? tia_mark_only(mark, TIA_HIT) : mark);
	if (!reader->in_head || reader->flags & TIA_REF_DEFERRED)
		return;
	/* A survey has only the text of an annotation that is evaluated later. */
	if (is_annotation && is_hit)
		tia_rule_metadata(marking, module, reader->unit, "__annotations__", mark.cause);
	/* It names the globals of a module, and does not see what tests leave in an object. */
	if (!is_annotation && (reader->pattern || marking->is_among_tests))
		mark_products(marking, module, reader->unit, mark);
	if (is_hit && !marking->is_among_tests)
		tia_doubt(marking, module, reader->unit, mark.cause);
}

TiaMark tia_settle(const TiaMarking *marking, TiaMark mark)
{
	mark = tia_mark_only(mark, TIA_TAINTS | TIA_HOLDERS);
	return tia_mark_only(tia_watches_settle(marking->watches, mark), TIA_HIT);
}

TiaMark tia_settle_unseen(const TiaMarking *marking, TiaMark mark)
{
	mark.mask |= marking->touch_bits;
	return tia_settle(marking, mark);
}
