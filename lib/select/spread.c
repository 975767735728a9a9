/* Passes marks through the recorded evidence, until none is new. */

#include "select/analysis.h"

/* So many take as long to add as a name takes to look up. */
#define MARKS_PER_STEP 32

static void mark_sets(TiaImpact *impact)
{
	const TiaMark *const marks[] = {[TIA_DEP_UNIT] = impact->units,
					[TIA_DEP_FACT] = impact->facts,
					[TIA_DEP_SET] = impact->sets};
	for (TiaSetId set = 1; set < tia_map_count_sets(impact->map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(impact->map, set, &count);
		tia_budget_work(impact->budget, 1 + count / MARKS_PER_STEP);
		for (guint i = 0; i < count; i++)
			tia_mark_add(&impact->sets[set],
				     marks[tia_dep_kind(deps[i])][tia_dep_index(deps[i])]);
	}
}

static void spread_context(TiaImpact *impact, guint old, TiaMark context)
{
	if (!(context.mask & TIA_HIT))
		return;
	TiaModule *module;
	guint unit = tia_current_unit(impact, old, &module);
	if (unit != TIA_NO_UNIT && !module->doubts[unit])
		tia_doubt(impact, module, unit,
			  tia_module_cause(impact, module, unit, context.cause,
					   "depends on that at import"));
}

/* What a call has made can outlive it: a closure, or an object that a library keeps. */
static void spread_to_products(TiaImpact *impact, guint old)
{
	const TiaMapUnit *unit = tia_map_unit(impact->map, old);
	if (unit->shape.kind == TIA_UNIT_INNER && unit->shape.parent != TIA_NO_UNIT) {
		guint outer =
			tia_map_file(impact->map, unit->file)->first_unit + unit->shape.parent;
		if (tia_mark_add(&impact->units[old], tia_mark_only(impact->units[outer], TIA_HIT)))
			impact->has_news = TRUE;
	}
	if (!(impact->units[old].mask & TIA_HIT) || !g_str_equal(unit->shape.name, "__init__"))
		return;
	TiaModule *module;
	guint constructor = tia_current_unit(impact, old, &module);
	if (constructor != TIA_NO_UNIT)
		tia_rule_constructor(impact, module, constructor, impact->units[old].cause);
}

static void spread_through_evidence(TiaImpact *impact)
{
	mark_sets(impact);
	for (guint i = 0; i < impact->map->units->len; i++) {
		const TiaMapUnit *unit = tia_map_unit(impact->map, i);
		if (!impact->is_among_tests)
			spread_context(impact, i, impact->sets[unit->context]);
		else if (unit->fills || unit->shape.flags & (TIA_UNIT_MEMO | TIA_UNIT_LAZY))
			tia_rule_fills(impact, i);
		spread_to_products(impact, i);
	}
	/* The session's code has run before any test could leave something. */
	if (!impact->is_among_tests)
		tia_mark_add(&impact->everyone,
			     tia_settle_unseen(impact, impact->sets[impact->map->session]));
}

void tia_spread(TiaImpact *impact)
{
	while (!impact->budget->shortage && (impact->has_news || impact->unspread.length)) {
		while (impact->unspread.length && tia_budget_work(impact->budget, 1)) {
			tia_readers_index(impact);
			tia_spread_symbol(impact, g_queue_pop_head(&impact->unspread));
		}
		impact->has_news = FALSE;
		spread_through_evidence(impact);
	}
	/* Only if the budget is spent is anything left, and then all tests run. */
	g_queue_clear(&impact->unspread);
	impact->has_news = FALSE;
}

void tia_spread_among_tests(TiaImpact *impact)
{
	impact->is_among_tests = impact->has_news = TRUE;
	tia_spread(impact);
	impact->is_among_tests = FALSE;
}
