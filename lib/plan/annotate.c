/* Gives each unit of a recorded map the effects of what it ran at import. */

#include "plan/effects.h"

static TiaPlace place_of(TiaProgram *program, const TiaMap *map, guint unit)
{
	const TiaFile *file = tia_map_file(map, tia_map_unit(map, unit)->file);
	return (TiaPlace){tia_program_source(program, file->path), unit - file->first_unit};
}

static TiaSetId store(TiaMap *map, const TiaEffects *effects)
{
	g_autoptr(GArray) deps = g_array_new(FALSE, FALSE, sizeof(TiaDep));
	GHashTableIter each;
	g_hash_table_iter_init(&each, effects->touched);
	for (gpointer key; g_hash_table_iter_next(&each, &key, NULL);) {
		TiaDep dep = tia_map_add_fact(map, TIA_FACT_TOUCHES, key, 0);
		g_array_append_val(deps, dep);
	}
	if (effects->unbounded) {
		TiaDep dep = tia_map_add_fact(map, TIA_FACT_UNBOUNDED, effects->unbounded, 0);
		g_array_append_val(deps, dep);
	}
	return tia_map_add_set(map, deps);
}

void tia_effects_annotate(TiaMap *map, TiaWorld *world, const TiaRules *rules)
{
	g_autoptr(TiaProgram) program = tia_program_new(map, world, rules);
	TiaBudget *budget = tia_program_budget(program);
	g_autoptr(GArray) ran = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	for (guint i = 0; i < map->units->len; i++) {
		TiaMapUnit *unit = tia_map_unit(map, i);
		if (unit->shape.kind == TIA_UNIT_INNER || unit->shape.kind == TIA_UNIT_IMPORT ||
		    unit->shape.flags & TIA_UNIT_MAIN_ONLY)
			continue;
		g_autoptr(GArray) context =
			tia_map_expand(map, budget->shortage ? TIA_EMPTY_SET : unit->context);
		tia_budget_work(budget, context->len);
		g_array_set_size(ran, 0);
		for (guint j = 0; j < context->len; j++) {
			TiaDep dep = g_array_index(context, TiaDep, j);
			if (tia_dep_kind(dep) != TIA_DEP_UNIT)
				continue;
			TiaPlace place = place_of(program, map, tia_dep_index(dep));
			g_array_append_val(ran, place);
		}
		g_autoptr(TiaEffects) effects =
			tia_effects_find(program, rules, place_of(program, map, i), ran, FALSE);
		if (!tia_budget_hold(budget,
				     sizeof(TiaDep) * g_hash_table_size(effects->touched))) {
			g_hash_table_remove_all(effects->touched);
			g_free(effects->unbounded);
			effects->unbounded = g_strconcat(TIA_UNANALYSED, budget->shortage, NULL);
		}
		unit->effects = store(map, effects);
	}
}
