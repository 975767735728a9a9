#include "select/impact.h"

#include "select/advance.h"
#include "select/choose.h"
#include "select/excuses.h"

struct TiaImpact {
	TiaProgram *program;
	TiaDifferences *differences;
	TiaAffected *affected;
	TiaPlan *plan;
	TiaImpact *strict; /* the same under strict_settings; NULL until those make a difference */
	TiaSettings strict_settings;
	guint64 excuse;
};

static void describe_differences(const TiaImpact *impact)
{
	const TiaDifferences *differences = impact->differences;
	TiaPlan *plan = impact->plan;
	g_array_append_vals(plan->changes, differences->changes->data, differences->changes->len);
	for (guint i = 0; i < differences->caveats->len; i++)
		g_ptr_array_add(plan->caveats, g_strdup(differences->caveats->pdata[i]));
	char *caveat = tia_excused_caveat(impact->affected);
	if (caveat)
		g_ptr_array_add(plan->caveats, caveat);
}

TiaImpact *tia_impact_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings)
{
	TiaImpact *impact = g_new0(TiaImpact, 1);
	TiaPlan *plan = impact->plan = tia_plan_new();
	impact->program = tia_program_new(map, inputs, settings);
	TiaGivens given = {map, inputs, settings, impact->program, plan->causes};

	impact->differences = tia_find_differences(given);
	impact->affected = tia_find_affected(impact->differences);
	tia_choose_tests(impact->affected, plan);

	describe_differences(impact);
	if (settings->run_all)
		tia_plan_select_all(
			plan, tia_cause_new(plan->causes, NULL, NULL, 0, "%s", settings->run_all));
	return impact;
}

void tia_impact_free(TiaImpact *impact)
{
	g_clear_pointer(&impact->strict, tia_impact_free);
	tia_affected_free(impact->affected);
	tia_differences_free(impact->differences);
	tia_program_free(impact->program);
	tia_plan_free(impact->plan);
	g_free(impact);
}

/* Returns the impact itself if no setting has left a test out. */
static TiaImpact *strict_of(TiaImpact *impact)
{
	const TiaGivens *given = &impact->differences->given;
	if (!impact->strict && (impact->excuse = tia_excuse_in_use(impact->differences))) {
		impact->strict_settings = tia_strict_settings(given->settings);
		impact->strict =
			tia_impact_new(given->map, given->inputs, &impact->strict_settings);
	}
	return impact->strict ? impact->strict : impact;
}

gboolean tia_impact_confirm(TiaImpact *impact, const TiaMap *recorded, const GArray *written)
{
	if (strict_of(impact) != impact)
		tia_impact_confirm(impact->strict, recorded, written);
	gboolean has_left;
	if (!tia_affected_add_run(impact->affected, recorded, written, &has_left))
		return has_left;
	/* The plan can have reasons from elsewhere, as from the other end of a range. */
	TiaPlan *plan = impact->plan;
	g_autoptr(GHashTable) causes = tia_plan_causes(plan);
	tia_choose_tests(impact->affected, plan);
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		const TiaCause *earlier = g_hash_table_lookup(causes, choice->id);
		choice->cause = earlier ? earlier : choice->cause;
	}
	return has_left;
}

TiaPlan *tia_impact_plan(const TiaImpact *impact)
{
	return impact->plan;
}

GBytes *tia_impact_slots(const TiaImpact *impact)
{
	return impact->affected->slots;
}

TiaMap *tia_impact_advance(TiaImpact *impact)
{
	const TiaImpact *strict = strict_of(impact);
	return tia_advance_map(impact->affected, strict->affected, impact->excuse);
}
