/* Where imports may now build something else, a survey shows what they do build. */

#include "select/marking.h"

#include "git/key.h"

#include <string.h>

void tia_need_survey(TiaMarking *marking, const TiaCause *cause)
{
	if (marking->state.need)
		return;
	marking->state.need = cause;
	marking->state.slots =
		marking->map->slots_key_id ? NULL : tia_slots_decode(marking->map->slots);
	if (!marking->state.slots)
		tia_mark_add(&marking->everyone,
			     tia_hit(tia_cause_new(
				     marking->causes, cause, NULL, 0, "%s",
				     marking->map->slots_key_id
					     ? "the note withholds what imports have "
					       "built; " TIA_KEY_HINT
					     : "the map does not say what imports have built")));
}

gboolean tia_is_surveyed(TiaMarking *marking, const TiaModule *module)
{
	/* With no slots all tests run, and nothing need spread. */
	if (!marking->state.slots || !module->file)
		return marking->state.need || !module->file;
	g_autofree char *name = g_strdup_printf("%c%s", TIA_OWNER_MODULE, module->source->path);
	return g_hash_table_contains(marking->state.slots->owners, name) &&
	       !module->is_wholly_changed;
}

gboolean tia_awaits_survey(const TiaMarking *marking)
{
	return marking->state.need && !marking->state.survey && !(marking->everyone.mask & TIA_HIT);
}

/* A second sample has shown that some of what a library's owner had folded is volatile. */
static gboolean has_new_volatile(const GArray *was, const GArray *now, guint32 part)
{
	for (TiaSlotPair pair = {0}; tia_next_slot_pair(was, now, &pair);)
		if (!pair.slots[0] && pair.slots[1]->flags & TIA_SLOT_VOLATILE &&
		    pair.slots[1]->part == part)
			return TRUE;
	return FALSE;
}

/* If so, the map's slot gets the flag, and rule-unsure.c judges it. */
static gboolean is_volatile(const TiaMarking *marking, const char *owner, const GArray *was,
			    const GArray *now, const TiaSlotPair *pair)
{
	TiaSlot *old = pair->slots[0], *new = pair->slots[1];
	if (!old)
		return new->flags &TIA_SLOT_VOLATILE &&tia_is_librarys(owner);
	if (tia_slot_is_unconfirmed(marking->state.slots, old) &&
	    (g_str_equal(old->name, TIA_SLOT_REST) ? has_new_volatile(was, now, old->part)
						   : new &&new->flags &TIA_SLOT_VOLATILE))
		old->flags |= TIA_SLOT_VOLATILE;
	return old->flags & TIA_SLOT_VOLATILE && (new || g_str_equal(old->name, TIA_SLOT_REST));
}

static void compare_stage(TiaMarking *marking, const char *owner, const GArray *was,
			  const GArray *now)
{
	const char *changed = NULL; /* the latest slot that differs outside all its parts */
	for (TiaSlotPair pair = {0};
	     tia_budget_work(marking->budget, 1) && tia_next_slot_pair(was, now, &pair);) {
		const TiaSlot *slot = pair.slots[!pair.slots[0]];
		if (!tia_slot_pair_differs(&pair) || g_strcmp0(changed, slot->name) == 0 ||
		    is_volatile(marking, owner, was, now, &pair))
			continue;
		changed =
			slot->part || g_str_equal(slot->name, TIA_SLOT_REST) ? changed : slot->name;
		if (marking->state.unexplained && *slot->name && pair.slots[0] && pair.slots[1] &&
		    tia_slot_is_unconfirmed(marking->state.slots, slot) &&
		    pair.slots[1]->flags & TIA_SLOT_UNCONFIRMED)
			g_array_append_val(marking->state.unexplained,
					   ((TiaSlotDifference){owner, pair}));
		else
			tia_rule_slot(marking, owner, &pair, NULL);
	}
}

/* A test that imports it for itself finds it otherwise, or not at all. */
static void judge_lost(TiaMarking *marking, const TiaOwner *owner)
{
	const char *name = owner->name + 1;
	if (*owner->name == TIA_OWNER_CLASS)
		tia_rule_lost_class(marking, name);
	else if (!tia_owner_is_library(owner))
		compare_stage(marking, owner->name, owner->stages[TIA_ALL_IMPORTED], NULL);
	if (*owner->name == TIA_OWNER_MODULE)
		tia_mark_relation(marking, TIA_FACT_IMPORTS, name,
				  tia_hit(tia_cause_new(marking->causes, NULL, name, 0,
							"is no longer imported")));
	if (*owner->name != TIA_OWNER_LIBRARY && *owner->name != TIA_OWNER_STANDARD)
		return;
	g_autofree char *package = g_strndup(name, strcspn(name, "."));
	g_autofree char *text = g_strconcat(name, " is no longer imported", NULL);
	TiaCause *cause = tia_cause_new(marking->causes, NULL, NULL, 0, "%s", text);
	cause->is_private = TRUE;
	tia_rule_lost_library(marking, name, tia_hit(cause));
	if (g_str_equal(package, name))
		tia_mark_relation(marking, TIA_FACT_RAN, package, tia_hit(cause));
}

/* No test has met it, unless pytest brings it to them. */
static void judge_new(TiaMarking *marking, const TiaOwner *owner)
{
	guint file = *owner->name == TIA_OWNER_MODULE
			     ? tia_map_find_file(marking->state.survey, owner->name + 1)
			     : TIA_NO_FILE;
	if (file != TIA_NO_FILE &&
	    tia_map_file(marking->state.survey, file)->flags & TIA_FILE_PLUGIN) {
		tia_module_at(marking, owner->name + 1)->flags |= TIA_FILE_PLUGIN;
		compare_stage(marking, owner->name, NULL, owner->stages[TIA_ALL_IMPORTED]);
	}
	if (*owner->name != TIA_OWNER_LIBRARY && *owner->name != TIA_OWNER_STANDARD)
		return;
	/* A test has imported it since the last survey, which therefore lacks it. */
	if (tia_relation_mark(marking, TIA_FACT_LATE, owner->name + 1) &&
	    owner->stages[TIA_COLLECTED])
		tia_rule_library(marking, owner->name + 1,
				 tia_hit(tia_cause_new(marking->causes, marking->state.need, NULL,
						       0, "a library is now imported earlier")));
}

static void compare(TiaMarking *marking, const TiaSlots *slots)
{
	g_autoptr(GPtrArray) before = tia_slots_list(marking->state.slots);
	/* The project's own come first, as they make the better reasons. */
	for (guint i = 0; i < 2 * before->len; i++) {
		const TiaOwner *was = before->pdata[i % before->len];
		const TiaOwner *now = g_hash_table_lookup(slots->owners, was->name);
		if (tia_owner_is_library(was) != (i >= before->len))
			continue;
		if (!now) {
			judge_lost(marking, was);
			continue;
		}
		GArray *const *old = was->stages, *const *new = now->stages;
		if (old[TIA_COLLECTED] && new[TIA_COLLECTED])
			compare_stage(marking, was->name, old[TIA_COLLECTED], new[TIA_COLLECTED]);
		if (old[TIA_COLLECTED] != old[TIA_ALL_IMPORTED] ||
		    new[TIA_COLLECTED] != new[TIA_ALL_IMPORTED])
			compare_stage(marking, was->name, old[TIA_ALL_IMPORTED],
				      new[TIA_ALL_IMPORTED]);
	}
	g_autoptr(GPtrArray) after = tia_slots_list(slots);
	for (guint i = 0; i < after->len; i++)
		if (!g_hash_table_contains(marking->state.slots->owners,
					   ((TiaOwner *)after->pdata[i])->name))
			judge_new(marking, after->pdata[i]);
	tia_rule_tables(marking, slots);
}

/* The survey has imported and collected them, which is all that was left to do. */
static void drop_chores(TiaMarking *marking)
{
	for (guint i = marking->compiles->len; i--;) {
		guint file = tia_map_find_file(marking->state.survey, marking->compiles->pdata[i]);
		guint flags =
			file == TIA_NO_FILE ? 0 : tia_map_file(marking->state.survey, file)->flags;
		if ((flags & (TIA_FILE_LOADED | TIA_FILE_RAISED)) == TIA_FILE_LOADED)
			g_ptr_array_remove_index(marking->compiles, i);
	}
	marking->needs_discovery &= marking->state.survey->awaits_discovery;
}

static void spread(TiaMarking *marking)
{
	do
		tia_spread(marking);
	while (marking->state.slots && !marking->budget->shortage && tia_rule_unsure(marking));
}

/*
 * A slot that differs from its only sample may be volatile. Returns FALSE if one does for which no
 * edit accounts, and leaves that one unmarked.
 */
static gboolean compare_explained(TiaMarking *marking, const TiaSlots *slots)
{
	marking->state.unexplained = g_array_new(FALSE, FALSE, sizeof(TiaSlotDifference));
	compare(marking, slots);
	spread(marking);
	g_autoptr(GArray) left = g_steal_pointer(&marking->state.unexplained);
	return !left->len || marking->everyone.mask & TIA_HIT;
}

void tia_rule_state(TiaMarking *marking)
{
	if (marking->map->awaits_survey)
		tia_need_survey(marking, tia_cause_new(marking->causes, NULL, NULL, 0,
						       "code that runs at import has changed"));
	spread(marking);
	if (!tia_awaits_survey(marking) || marking->budget->shortage || !marking->inputs->survey)
		return;
	const TiaSurvey *survey =
		marking->inputs->survey(marking->inputs, marking->map, marking->state.slots);
	g_autoptr(TiaSlots) slots = survey->map ? tia_slots_decode(survey->map->slots) : NULL;
	marking->state.problem = survey->problem;
	if (!slots)
		return;
	marking->state.survey = survey->map;
	if (!compare_explained(marking, slots)) {
		marking->inputs->repeat_survey(marking->inputs, marking->map, marking->state.slots);
		g_autoptr(TiaSlots) second = tia_slots_decode(survey->map->slots);
		compare(marking, second);
	}
	if (survey->written)
		tia_rule_written_facts(marking, survey->written);
	tia_rule_pytest_collection(marking);
	drop_chores(marking);
	spread(marking);
}
