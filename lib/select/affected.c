#include "select/affected.h"

#include "select/marking.h"

/* In this order, since the first cause that reaches a test is the one that it is selected for. */
static void (*const rules[])(TiaMarking *marking) = {
	tia_rule_whole_map,
	tia_rule_files,
	tia_rule_facts,
	tia_rule_state,
};

static void spread_to_tests(TiaMarking *marking, const TiaCause **tests)
{
	const TiaBudget *budget = marking->budget;
	/* Tests that are selected can need others, whose selection can reach yet more. */
	do {
		tia_spread_among_tests(marking);
		if (budget->shortage)
			tia_mark_add(&marking->everyone,
				     tia_hit(tia_cause_new(marking->causes, NULL, NULL, 0,
							   "planning %s", budget->shortage)));
		tia_rule_tests(marking, tests);
		tia_rule_set_ups(marking, tests);
		tia_rule_left_keys(marking, tests);
		tia_rule_leavers(marking, tests);
	} while (marking->has_news && !budget->shortage);
}

static GBytes *slots_now(const TiaMarking *marking)
{
	if (marking->state.survey)
		return marking->state.survey->slots;
	gboolean holds = !marking->state.need && !(marking->everyone.mask & TIA_HIT);
	return holds && !marking->map->slots_key_id ? marking->map->slots : NULL;
}

static void conclude(TiaAffected *affected)
{
	TiaMarking *marking = affected->marking;
	const TiaComparison *state = &marking->state;
	spread_to_tests(marking, affected->tests);
	for (guint i = 0; i < marking->map->files->len; i++)
		affected->files[i] = (TiaAffectedFile){marking->files[i].reopened,
						       marking->files[i].may_hold_new_tests};
	for (guint i = 0; i < marking->map->facts->len; i++)
		affected->facts[i] = (marking->facts[i].mask & TIA_HIT) != 0;
	affected->everyone = marking->everyone.mask & TIA_HIT ? marking->everyone.cause : NULL;
	affected->needs_discovery = marking->needs_discovery;
	affected->has_other_database = marking->has_other_database;
	affected->survey = state->survey;
	affected->slots = slots_now(marking);
	affected->unsurveyed = tia_awaits_survey(marking)
				       ? tia_cause_new(marking->causes, state->need, NULL, 0,
						       "what imports now build is not known%s%s",
						       state->problem ? ": " : "",
						       state->problem ? state->problem : "")
				       : NULL;
}

TiaAffected *tia_find_affected(const TiaDifferences *differences)
{
	TiaMarking *marking = tia_marking_new(differences);
	for (gsize i = 0; i < G_N_ELEMENTS(rules); i++)
		rules[i](marking);
	TiaAffected *affected = g_new(TiaAffected, 1);
	*affected = (TiaAffected){
		.differences = differences,
		.tests = g_new0(const TiaCause *, marking->map->tests->len + 1),
		.facts = g_new0(gboolean, marking->map->facts->len + 1),
		.is_deleted = marking->is_deleted,
		.files = g_new0(TiaAffectedFile, marking->map->files->len + 1),
		.new_tests = marking->new_tests,
		.compiles = marking->compiles,
		.marking = marking,
	};
	conclude(affected);
	return affected;
}

gboolean tia_affected_add_run(TiaAffected *affected, const TiaMap *recorded, const GArray *written,
			      gboolean *has_left)
{
	TiaMarking *marking = affected->marking;
	TiaMask everyone = marking->everyone.mask;
	/* Its passes are of a state that the map's slots are not of. */
	if (affected->unsurveyed && tia_map_count_results(recorded))
		tia_mark_add(&marking->everyone, tia_hit(marking->state.need));
	tia_rule_written_facts(marking, written);
	tia_rule_made_tables(marking, recorded);
	*has_left = tia_rule_left_state(marking, recorded);
	*has_left |= tia_rule_left_rows(marking, recorded);
	*has_left |= tia_rule_keys_now_left(marking, affected->tests, recorded);
	*has_left |= tia_rule_leavers_now_met(marking, affected->tests, recorded);
	if (!marking->has_news && !marking->unspread.length && marking->everyone.mask == everyone &&
	    !marking->budget->shortage)
		return FALSE;
	conclude(affected);
	return TRUE;
}

const TiaCause **tia_find_readers(const TiaDifferences *differences, const TiaMap *recorded)
{
	TiaMarking *marking = tia_marking_new(differences);
	const TiaCause **tests = g_new0(const TiaCause *, marking->map->tests->len + 1);
	tia_rule_left_state(marking, recorded);
	spread_to_tests(marking, tests);
	tia_marking_free(marking);
	return tests;
}

gboolean tia_affected_doubts(const TiaAffected *affected, guint set_up)
{
	return affected->marking->set_ups[set_up].doubt != NULL;
}

void tia_affected_free(TiaAffected *affected)
{
	tia_marking_free(affected->marking);
	g_free(affected->files);
	g_free(affected->facts);
	g_free(affected->tests);
	g_free(affected);
}
