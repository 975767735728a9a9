/* Passes marks through the recorded evidence, until none is new. */

#include "select/marking.h"

/* So many take as long to add as a name takes to look up. */
#define MARKS_PER_STEP 32

static void mark_sets(TiaMarking *marking)
{
	const TiaMark *const marks[] = {[TIA_DEP_UNIT] = marking->units,
					[TIA_DEP_FACT] = marking->facts,
					[TIA_DEP_SET] = marking->sets};
	for (TiaSetId set = 1; set < tia_map_count_sets(marking->map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(marking->map, set, &count);
		tia_budget_work(marking->budget, 1 + count / MARKS_PER_STEP);
		for (guint i = 0; i < count; i++)
			tia_mark_add(&marking->sets[set],
				     marks[tia_dep_kind(deps[i])][tia_dep_index(deps[i])]);
	}
}

static void spread_context(TiaMarking *marking, guint old, TiaMark context)
{
	if (!(context.mask & TIA_HIT))
		return;
	TiaModule *module;
	guint unit = tia_current_unit(marking, old, &module);
	if (unit != TIA_NO_UNIT && !module->doubts[unit])
		tia_doubt(marking, module, unit,
			  tia_module_cause(marking, module, unit, context.cause,
					   "depends on that at import"));
}

/* What a call has made can outlive it: a closure, or an object that a library keeps. */
static void spread_to_products(TiaMarking *marking, guint old)
{
	const TiaMapUnit *unit = tia_map_unit(marking->map, old);
	if (unit->shape.kind == TIA_UNIT_INNER && unit->shape.parent != TIA_NO_UNIT) {
		guint outer =
			tia_map_file(marking->map, unit->file)->first_unit + unit->shape.parent;
		if (tia_mark_add(&marking->units[old],
				 tia_mark_only(marking->units[outer], TIA_HIT)))
			marking->has_news = TRUE;
	}
	if (!(marking->units[old].mask & TIA_HIT) || !g_str_equal(unit->shape.name, "__init__"))
		return;
	TiaModule *module;
	guint constructor = tia_current_unit(marking, old, &module);
	if (constructor != TIA_NO_UNIT)
		tia_rule_constructor(marking, module, constructor, marking->units[old].cause);
}

static void spread_through_evidence(TiaMarking *marking)
{
	mark_sets(marking);
	for (guint i = 0; i < marking->map->units->len; i++) {
		const TiaMapUnit *unit = tia_map_unit(marking->map, i);
		if (!marking->is_among_tests)
			spread_context(marking, i, marking->sets[unit->context]);
		else if (unit->fills || unit->shape.flags & (TIA_UNIT_MEMO | TIA_UNIT_LAZY))
			tia_rule_cache(marking, i);
		spread_to_products(marking, i);
	}
	/* The session's code has run before any test could leave something. */
	if (!marking->is_among_tests)
		tia_mark_add(&marking->everyone,
			     tia_settle_unseen(marking, marking->sets[marking->map->session]));
}

void tia_spread(TiaMarking *marking)
{
	while (!marking->budget->shortage && (marking->has_news || marking->unspread.length)) {
		while (marking->unspread.length && tia_budget_work(marking->budget, 1)) {
			tia_readers_index(marking);
			tia_spread_symbol(marking, g_queue_pop_head(&marking->unspread));
		}
		marking->has_news = FALSE;
		spread_through_evidence(marking);
	}
	/* Only if the budget is spent is anything left, and then all tests run. */
	g_queue_clear(&marking->unspread);
	marking->has_news = FALSE;
}

void tia_spread_among_tests(TiaMarking *marking)
{
	marking->is_among_tests = marking->has_news = TRUE;
	tia_spread(marking);
	marking->is_among_tests = FALSE;
}
