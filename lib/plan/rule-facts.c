/* What was observed and is no longer so selects the tests that observed it. */

#include "plan/analysis.h"

#include "repo/path.h"

static const TiaCause *first_change(TiaImpact *impact)
{
	const GArray *changes = impact->plan->changes;
	for (guint i = 0; i < changes->len; i++) {
		const char *path = g_array_index(changes, TiaChange, i).path;
		if (!tia_path_matches_any(impact->rules->ignore, path))
			return tia_plan_cause(impact->plan, NULL, path, 0, "changed");
	}
	return NULL;
}

static void check(TiaImpact *impact, guint index)
{
	const TiaFact *fact = tia_map_fact(impact->map, index);
	const TiaRules *rules = impact->rules;
	gboolean is_environment = tia_fact_is_environment(fact);
	if (is_environment && rules->keep_environment) {
		impact->observed[index] = fact->value;
		return;
	}
	TiaDigest now = impact->observed[index] =
		impact->world->observe(impact->world, fact->kind, fact->key);
	if (tia_fact_holds(fact, now) ||
	    (!is_environment && tia_path_matches_any(rules->ignore, fact->key)))
		return;
	g_autofree char *change = tia_fact_describe_change(fact, now);
	if (is_environment && rules->warn_environment) {
		g_ptr_array_add(
			impact->plan->caveats,
			g_strdup_printf("%s, which tia.environment=warn lets pass", change));
		return;
	}
	impact->facts[index] = tia_hit(tia_plan_cause(impact->plan, NULL, NULL, 0, "%s", change));
	impact->has_news = TRUE;
}

void tia_rule_facts(TiaImpact *impact)
{
	const TiaCause *change = first_change(impact);
	for (guint i = 0; i < impact->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(impact->map, i);
		if (tia_fact_is_observation(fact))
			check(impact, i);
		if (fact->kind != TIA_FACT_OPAQUE || !change)
			continue;
		impact->facts[i] = tia_hit(
			tia_plan_cause(impact->plan, NULL, NULL, 0,
				       "files changed, and %s cannot be followed", fact->key));
		impact->has_news = TRUE;
	}
}
