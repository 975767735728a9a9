/* Tests of one class that hand state to each other cannot run alone. */

#include "plan/analysis.h"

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
		if (!unit->fills || unit->shape.kind != TIA_UNIT_CLASS ||
		    !impact->files[unit->file].is_collected)
			continue;
		g_autofree char *prefix = g_strconcat(tia_map_file(map, unit->file)->path,
						      "::", unit->shape.name, "::", NULL);
		select_earlier_steps(impact->plan, prefix);
	}
}
