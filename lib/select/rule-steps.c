/* Tests that hand state to each other, or that require each other, cannot run alone. */

#include "select/analysis.h"

#include <string.h>

static void select_earlier_steps(TiaPlan *plan, const char *prefix)
{
	const TiaCause *needed = NULL;
	for (guint i = plan->choices->len; i--;) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (!g_str_has_prefix(choice->id, prefix))
			continue;
		if (!choice->cause)
			choice->cause = needed;
		else if (!needed)
			needed = tia_plan_cause(
				plan, choice->cause, NULL, 0,
				"%s needs the state that earlier tests of its class leave",
				choice->id);
	}
}

void tia_rule_steps(TiaImpact *impact)
{
	const TiaMap *map = impact->map;
	for (guint i = 0; i < map->units->len; i++) {
		const TiaMapUnit *unit = tia_map_unit(map, i);
		if (!(unit->shape.flags & TIA_UNIT_STEPPED) ||
		    !impact->files[unit->file].is_collected)
			continue;
		g_autofree char *prefix = g_strconcat(tia_map_file(map, unit->file)->path,
						      "::", unit->shape.name, "::", NULL);
		select_earlier_steps(impact->plan, prefix);
	}
}

#define PREREQUISITE_MARKER "dependency"

static gboolean is_due_with_marker(const TiaImpact *impact, guint index)
{
	const TiaTest *test = tia_map_test(impact->map, index);
	if (!impact->invalidations[index] && test->status != TIA_TEST_FAILED &&
	    test->status != TIA_TEST_PENDING)
		return FALSE;
	g_autoptr(GPtrArray) facts = tia_map_facts(impact->map, test->deps);
	for (guint i = 0; i < facts->len; i++) {
		const TiaFact *fact = facts->pdata[i];
		if (fact->kind == TIA_FACT_MARKER && g_str_equal(fact->key, PREREQUISITE_MARKER))
			return TRUE;
	}
	return FALSE;
}

/* pytest-dependency skips a test whose prerequisite was left out, and a skip counts as a pass. */
void tia_rule_prerequisites(TiaImpact *impact)
{
	const TiaMark *marked = tia_relation_mark(impact, TIA_FACT_MARKER, PREREQUISITE_MARKER);
	if (!marked || marked->mask & TIA_HIT)
		return;
	gboolean is_needed = impact->new_tests->len > 0;
	for (guint i = 0; i < impact->map->files->len; i++)
		is_needed |= impact->files[i].may_hold_new_tests;
	for (guint i = 0; !is_needed && i < impact->map->tests->len; i++)
		is_needed = is_due_with_marker(impact, i);
	if (is_needed)
		tia_mark_relation(
			impact, TIA_FACT_MARKER, PREREQUISITE_MARKER,
			tia_hit(tia_plan_cause(impact->plan, NULL, NULL, 0,
					       "may be the prerequisite of a selected test")));
}
