#include "select/heirs.h"

#include "select/marking.h"

#define KEEPS_RESULTS (TIA_UNIT_MEMO | TIA_UNIT_LAZY | TIA_UNIT_FILLS_SHARED | TIA_UNIT_FILLS_SELF)

static gboolean *sets_with_unit(const TiaMap *map, guint unit)
{
	gboolean *has = g_new0(gboolean, tia_map_count_sets(map));
	for (TiaSetId set = 1; set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		for (guint i = 0; i < count && !has[set]; i++)
			has[set] = tia_dep_kind(deps[i]) == TIA_DEP_SET
					   ? has[tia_dep_index(deps[i])]
					   : deps[i] == tia_dep(TIA_DEP_UNIT, unit);
	}
	return has;
}

/* Marks what has filled the caches, and not the function itself, which any test may run alone. */
static gboolean mark_caches(TiaMarking *marking, const gboolean *sets, TiaMark mark)
{
	gboolean has_marked = FALSE;
	for (guint i = 0; i < marking->map->units->len; i++) {
		const TiaMapUnit *unit = tia_map_unit(marking->map, i);
		if (!sets && unit->shape.flags & (TIA_UNIT_MEMO | TIA_UNIT_LAZY))
			tia_mark_add(&marking->units[i], mark);
		if (unit->fills && (!sets || sets[unit->fills])) {
			tia_mark_add(&marking->sets[unit->fills], mark);
			has_marked = TRUE;
		}
	}
	return has_marked;
}

static gboolean mark_function(TiaMarking *marking, const TiaHeirloom *heirloom, TiaMark mark,
			      gboolean *heirs)
{
	const TiaMap *map = marking->map;
	TiaModule *module = tia_module_at(marking, heirloom->path);
	guint old = module ? tia_module_old_unit(module, heirloom->unit) : TIA_NO_UNIT;
	if (old == TIA_NO_UNIT)
		return FALSE;
	g_autofree gboolean *sets = sets_with_unit(map, old);
	/* What an object or a library has kept is among the dependencies of its later users. */
	for (guint i = 0; i < map->tests->len; i++)
		heirs[i] |= sets[tia_map_test(map, i)->deps] &&
			    !tia_trace_has_block(tia_map_test(map, i)->trace, heirloom->key);
	gboolean keeps = (tia_map_unit(map, old)->shape.flags & KEEPS_RESULTS) != 0;
	if (keeps)
		tia_mark_add(&marking->units[old], mark);
	return mark_caches(marking, sets, mark) || keeps;
}

static void mark_module(TiaMarking *marking, const char *path, TiaMark mark)
{
	g_autofree char *owner = g_strconcat(path, ":", NULL);
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind == TIA_FACT_LOOKUP
			    ? g_str_has_prefix(fact->key, owner)
			    : tia_fact_names_a_path(fact) && g_str_equal(fact->key, path))
			tia_mark_add(&marking->facts[i], mark);
	}
}

gboolean *tia_find_heirs(const TiaDifferences *differences, const GArray *heirlooms,
			 gboolean *is_kept)
{
	TiaMarking *marking = tia_marking_new(differences);
	guint n_tests = marking->map->tests->len;
	gboolean *heirs = g_new0(gboolean, n_tests + 1);
	TiaMark mark = tia_hit(tia_cause_new(marking->causes, NULL, NULL, 0, "ran for one test"));
	*is_kept = !heirlooms && mark_caches(marking, NULL, mark);
	for (guint i = 0; heirlooms && i < heirlooms->len; i++) {
		const TiaHeirloom *heirloom = &g_array_index(heirlooms, TiaHeirloom, i);
		if (heirloom->unit == TIA_NO_UNIT)
			mark_module(marking, heirloom->path, mark);
		*is_kept |= heirloom->unit == TIA_NO_UNIT ||
			    mark_function(marking, heirloom, mark, heirs);
	}
	g_autofree const TiaCause **causes = g_new0(const TiaCause *, n_tests + 1);
	if (*is_kept || !heirlooms) {
		tia_spread_among_tests(marking);
		tia_rule_tests(marking, causes);
	}
	for (guint i = 0; i < n_tests; i++)
		heirs[i] |= causes[i] || marking->budget->shortage;
	tia_marking_free(marking);
	return heirs;
}
