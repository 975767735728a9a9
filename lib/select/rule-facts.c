/* What was observed and is no longer so selects the tests that observed it. */

#include "select/analysis.h"

#include "base/path.h"

static const TiaCause *first_change(TiaImpact *impact)
{
	const GArray *changes = impact->plan->changes;
	for (guint i = 0; i < changes->len; i++) {
		const char *path = g_array_index(changes, TiaChange, i).path;
		if (!tia_path_matches_any(impact->settings->ignore, path))
			return tia_plan_cause(impact->plan, NULL, path, 0, "changed");
	}
	return NULL;
}

gboolean tia_is_repinned(TiaImpact *impact, guint fact)
{
	const GArray *facts = impact->map->facts;
	const GArray *changes = impact->plan->changes;
	if (!impact->repinned) {
		impact->repinned = g_new0(gboolean, facts->len);
		for (guint i = 0; i < changes->len; i++)
			impact->inputs->find_decided(impact->inputs,
						     g_array_index(changes, TiaChange, i).path,
						     facts, impact->repinned);
	}
	return impact->repinned[fact] || tia_map_fact(impact->map, fact)->flags & TIA_FACT_REPINNED;
}

static void hit(TiaImpact *impact, guint index, const char *path, const char *text)
{
	TiaCause *cause = tia_plan_cause(impact->plan, NULL, path, 0, "%s", text);
	cause->is_private = (tia_map_fact(impact->map, index)->flags & TIA_FACT_PRIVATE_KEY) != 0;
	impact->facts[index] = tia_hit(cause);
	impact->has_news = TRUE;
}

static void let_pass(TiaImpact *impact, const TiaFact *fact, const char *change)
{
	char *caveat = g_strdup_printf("%s, which tia.environment=warn lets pass",
				       fact->flags & TIA_FACT_WITHHELD
					       ? "the note withholds a part of its environment"
				       : fact->flags & TIA_FACT_PRIVATE_KEY ? "a variable changed"
									    : change);
	if (g_ptr_array_find_with_equal_func(impact->plan->caveats, caveat, g_str_equal, NULL))
		g_free(caveat);
	else
		g_ptr_array_add(impact->plan->caveats, caveat);
}

/* Observing a line takes reading its file. */
static gboolean is_in_unchanged_file(const TiaImpact *impact, const TiaFact *fact)
{
	g_autofree char *path = fact->kind == TIA_FACT_LINE ? tia_fact_changed_path(fact) : NULL;
	guint file = path ? tia_map_find_file(impact->map, path) : TIA_NO_FILE;
	return file != TIA_NO_FILE && !impact->files[file].is_changed;
}

/* Whether the recorder has seen each start of a library's functions, and it is still there. */
static gboolean is_upgrade(const TiaImpact *impact, const TiaFact *fact, TiaDigest now)
{
	g_autofree char *key = g_strconcat(fact->key, ":", NULL);
	return fact->kind == TIA_FACT_PACKAGE && fact->value > TIA_DIGEST_PRESENT &&
	       now > TIA_DIGEST_PRESENT && !(fact->flags & TIA_FACT_PRIVATE_KEY) &&
	       tia_relation_mark(impact, TIA_FACT_NAMED, key);
}

/* A survey adds the readers of the slots that hold its modules and its C code. */
static void hit_library(TiaImpact *impact, const char *package, const char *text)
{
	const TiaCause *cause = tia_plan_cause(impact->plan, NULL, NULL, 0, "%s", text);
	tia_need_survey(impact, cause);
	tia_rule_library(impact, package, tia_hit(cause));
}

static void check(TiaImpact *impact, guint index)
{
	const TiaFact *fact = tia_map_fact(impact->map, index);
	const TiaSettings *settings = impact->settings;
	gboolean is_environment = tia_fact_is_environment(fact);
	if ((is_environment && settings->keep_environment) || is_in_unchanged_file(impact, fact)) {
		impact->observed[index] = fact->value;
		return;
	}
	TiaDigest now = impact->observed[index] =
		impact->inputs->observe(impact->inputs, fact->kind, fact->key);
	if (tia_fact_holds(fact, now))
		return;
	g_autofree char *path = tia_fact_changed_path(fact);
	if (!is_environment &&
	    tia_path_matches_any(settings->ignore,
				 fact->kind == TIA_FACT_LINE && path ? path : fact->key))
		return;
	g_autofree char *change = tia_fact_describe_change(fact, now);
	if (is_environment && settings->warn_environment && !tia_is_repinned(impact, index))
		let_pass(impact, fact, change);
	else if (is_upgrade(impact, fact, now))
		hit_library(impact, fact->key, change);
	else
		hit(impact, index, path, change);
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
		g_autofree char *text =
			g_strdup_printf("files changed, and %s cannot be followed", fact->key);
		hit(impact, i, NULL, text);
	}
}
