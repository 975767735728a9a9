/*
 * A volatile slot is not an equal one, and neither is one that cannot be read. It has changed if
 * code that binds or names it at import may now do something else. So has what a digest cannot
 * reach.
 */

#include "select/marking.h"

#include <string.h>

/* Why each unit of the map may have run otherwise under a statement, or NULL. */
static const TiaCause **find_doubted_runs(TiaMarking *marking)
{
	const TiaMap *map = marking->map;
	const TiaCause **causes = g_new0(const TiaCause *, map->units->len + 1);
	for (guint i = 0; i < marking->module_list->len; i++) {
		const TiaModule *module = marking->module_list->pdata[i];
		for (guint old = 0; module->pairing && old < module->file->n_units; old++) {
			guint unit = module->pairing->new_of[old];
			const TiaCause *cause =
				unit == TIA_NO_UNIT ? module->lost_action : module->doubts[unit];
			TiaSetId set = tia_map_unit(map, module->file->first_unit + old)->context;
			g_autoptr(GArray) context = cause && set ? tia_map_expand(map, set) : NULL;
			for (guint j = 0; context && j < context->len; j++)
				if (tia_dep_kind(g_array_index(context, TiaDep, j)) == TIA_DEP_UNIT)
					causes[tia_dep_index(g_array_index(context, TiaDep, j))] =
						cause;
		}
	}
	return causes;
}

static const TiaCause *doubt_of_unit(const TiaModule *module, guint unit)
{
	const TiaCause *cause = NULL;
	for (; !cause && unit != TIA_NO_UNIT; unit = tia_module_unit(module, unit)->shape.parent)
		cause = module->doubts[unit];
	return cause;
}

static const TiaCause *doubt_of_readers(const GArray *readers, const TiaCause *const *runs)
{
	for (guint i = 0; readers && i < readers->len; i++) {
		const TiaReader *reader = &g_array_index(readers, TiaReader, i);
		const TiaModule *module = reader->module;
		guint old = tia_module_old_unit(module, reader->unit);
		/* The text of a statement that is gone is not known, but its import may still be
		 * there. */
		const TiaCause *cause =
			!reader->in_head ? (old == TIA_NO_UNIT ? NULL : runs[old])
			: tia_module_unit(module, reader->unit)->shape.kind == TIA_UNIT_IMPORT
				? module->lost_action
				: module->doubts[reader->unit];
		if (cause)
			return cause;
	}
	return NULL;
}

static const TiaCause *doubt_of_global(TiaMarking *marking, TiaModule *module, const char *name,
				       const TiaCause *const *runs)
{
	const GArray *bindings = tia_source_bindings(module->source, name);
	const TiaCause *cause = module->lost_action;
	for (guint i = 0; !cause && bindings && i < bindings->len; i++)
		cause = doubt_of_unit(module, g_array_index(bindings, TiaBinding, i).unit);
	return cause ? cause
		     : doubt_of_readers(tia_module_symbol(marking, module, name)->readers, runs);
}

/* What no statement of its class binds comes from a metaclass, which may use any of them. */
static const TiaCause *doubt_of_member(TiaMarking *marking, const char *class, const char *name,
				       const TiaCause *const *runs)
{
	const char *label;
	TiaModule *module = tia_module_named(marking, class, &label);
	if (!module)
		return marking->state.need;
	g_auto(GStrv) names = g_strsplit(label, ".", -1);
	const GArray *bindings = *names ? tia_source_bindings(module->source, *names) : NULL;
	guint unit = bindings ? g_array_index(bindings, TiaBinding, bindings->len - 1).unit
			      : TIA_NO_UNIT;
	for (char **inner = names + 1; unit != TIA_NO_UNIT && *inner; inner++)
		unit = tia_source_member(module->source, unit, *inner);
	guint member = unit == TIA_NO_UNIT ? unit : tia_source_member(module->source, unit, name);
	const TiaCause *cause = doubt_of_unit(module, member == TIA_NO_UNIT ? unit : member);
	const TiaOutline *outline = module->source->outline;
	for (guint i = 0; member == TIA_NO_UNIT && !cause && i < outline->n_units; i++)
		if (unit == TIA_NO_UNIT || (tia_outline_owner(outline, i) == unit &&
					    outline->units[i].shape.kind != TIA_UNIT_FUNCTION))
			cause = module->doubts[i];
	cause = cause ? cause : module->lost_action;
	return cause ? cause
		     : doubt_of_readers(g_hash_table_lookup(marking->readers.attributes, name),
					runs);
}

/* What the edits so far put in doubt. */
typedef struct {
	TiaMarking *marking;
	const TiaCause **runs; /* see find_doubted_runs() */
	GHashTable *outside; /* each dotted name outside the project that such code spells -> why */
	const TiaCause *cause; /* of the unit whose names are being added */
} Doubts;

static void add_outside_name(const TiaStep *step, gpointer data)
{
	const Doubts *doubts = data;
	for (gsize length = 0; step->kind == TIA_STEP_EXTERNAL && step->name[length];) {
		length += 1 + strcspn(step->name + length + 1, ".");
		g_hash_table_insert(doubts->outside, g_strndup(step->name, length),
				    (gpointer)doubts->cause);
	}
}

static void add_outside_names(Doubts *doubts, const TiaModule *module, guint unit, gboolean in_head,
			      const TiaCause *cause)
{
	const TiaUnit *whole = tia_module_unit(module, unit);
	const TiaUsage *usage = in_head ? &whole->head : &whole->body;
	guint owner = in_head ? tia_outline_owner(module->source->outline, unit) : TIA_NO_UNIT;
	doubts->cause = cause;
	for (guint i = 0; cause && i < usage->n_refs; i++)
		if (usage->refs[i].flags & (TIA_REF_CALLED | TIA_REF_MUTATED | TIA_REF_ASSIGNED))
			tia_resolve(doubts->marking->program, module->source, owner,
				    usage->refs[i].chain, add_outside_name, doubts);
}

static const TiaCause *doubt_of_library(Doubts *doubts, const char *owner, const char *name)
{
	const GPtrArray *modules = doubts->marking->module_list;
	if (!doubts->outside) {
		doubts->outside = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		for (guint i = 0; i < modules->len; i++) {
			const TiaModule *module = modules->pdata[i];
			for (guint unit = 0; unit < module->source->outline->n_units; unit++) {
				guint old = tia_module_old_unit(module, unit);
				add_outside_names(doubts, module, unit, TRUE, module->doubts[unit]);
				add_outside_names(doubts, module, unit, FALSE,
						  old == TIA_NO_UNIT ? NULL : doubts->runs[old]);
			}
		}
	}
	g_autofree char *dotted = g_str_equal(name, TIA_SLOT_REST)
					  ? g_strdup(owner)
					  : g_strconcat(owner, ".", name, NULL);
	return g_hash_table_lookup(doubts->outside, dotted);
}

/* A setting comes from a global or a member of its name, and is changed through its table. */
static const TiaCause *doubt_of_entry(Doubts *doubts, const char *table, const char *name)
{
	TiaMarking *marking = doubts->marking;
	/* No name shows which statements make up a model's table. */
	if (g_str_equal(table, "sqlalchemy:models"))
		return marking->state.need;
	const char *global;
	g_autofree char *path = tia_touched_path(table, &global);
	const TiaCause *cause = doubt_of_readers(
		g_hash_table_lookup(marking->readers.attributes, name), doubts->runs);
	for (guint i = 0; !cause && i < marking->module_list->len; i++) {
		TiaModule *module = marking->module_list->pdata[i];
		if (tia_source_bindings(module->source, name))
			cause = doubt_of_global(marking, module, name, doubts->runs);
	}
	if (cause || !path)
		return cause;
	if (tia_map_find_file(marking->map, path) == TIA_NO_FILE)
		return doubt_of_library(doubts, path, global);
	TiaModule *home = tia_module_at(marking, path);
	g_autofree char *class =
		home->file ? g_strconcat(home->file->module, ".", global, NULL) : NULL;
	cause = doubt_of_global(marking, home, global, doubts->runs);
	return cause || !class ? cause : doubt_of_member(marking, class, name, doubts->runs);
}

static const TiaCause *doubt_of_slot(Doubts *doubts, const char *owner, const char *name)
{
	TiaMarking *marking = doubts->marking;
	if (*owner == TIA_OWNER_TABLE)
		return doubt_of_entry(doubts, owner + 1, name);
	if (*owner == TIA_OWNER_MODULE)
		return doubt_of_global(marking, tia_module_at(marking, owner + 1), name,
				       doubts->runs);
	if (*owner == TIA_OWNER_CLASS)
		return doubt_of_member(marking, owner + 1, name, doubts->runs);
	if (*owner == TIA_OWNER_VARIABLES)
		return doubt_of_library(doubts, "os", "environ");
	return tia_is_librarys(owner) ? doubt_of_library(doubts, owner + 1, name)
				      : marking->state.need;
}

static gboolean judge_owner(Doubts *doubts, const TiaOwner *owner)
{
	TiaMarking *marking = doubts->marking;
	gboolean has_news = FALSE;
	guint unsure = TIA_SLOT_VOLATILE | (tia_owner_is_library(owner) ? 0 : TIA_SLOT_UNREADABLE);
	for (TiaSlotPair pair = {0};
	     tia_next_slot_pair(owner->stages[TIA_ALL_IMPORTED], NULL, &pair);) {
		TiaSlot *slot = pair.slots[0];
		if (!(slot->flags & unsure) || !*slot->name ||
		    g_hash_table_contains(marking->judged, slot) ||
		    !tia_budget_work(marking->budget, 1))
			continue;
		const TiaCause *cause = doubt_of_slot(doubts, owner->name, slot->name);
		if (!cause)
			continue;
		has_news = g_hash_table_add(marking->judged, slot);
		tia_rule_slot(marking, owner->name, &(TiaSlotPair){.slots = {slot, slot}}, cause);
	}
	return has_news;
}

/* Whether such a slot is volatile or not, it has changed. */
static gboolean judge_explained(Doubts *doubts, GArray *differences)
{
	guint left = 0, count = differences->len;
	for (guint i = 0; i < count; i++) {
		TiaSlotDifference each = g_array_index(differences, TiaSlotDifference, i);
		if (tia_budget_work(doubts->marking->budget, 1) &&
		    doubt_of_slot(doubts, each.owner, each.pair.slots[0]->name))
			tia_rule_slot(doubts->marking, each.owner, &each.pair, NULL);
		else
			g_array_index(differences, TiaSlotDifference, left++) = each;
	}
	g_array_set_size(differences, left);
	return left < count;
}

static void blame(TiaMarking *marking, const TiaModule *module, guint unit)
{
	if (!(marking->everyone.mask & TIA_HIT))
		marking->everyone = tia_hit(tia_module_cause(
			marking, module, unit, module->doubts[unit], TIA_ACTS_UNSEEN));
}

static gboolean has_acted_unseen(const TiaMarking *marking, const TiaModule *module, guint unit)
{
	guint old = tia_module_old_unit(module, unit);
	return old != TIA_NO_UNIT &&
	       tia_map_unit(marking->map, old)->shape.flags & TIA_UNIT_ACTS_UNSEEN;
}

static void judge_unseen_actions(TiaMarking *marking)
{
	for (guint i = 0; i < marking->module_list->len; i++) {
		const TiaModule *module = marking->module_list->pdata[i];
		for (guint unit = 0;
		     module->flags & TIA_FILE_RESIDENT && unit < module->source->outline->n_units;
		     unit++)
			if (module->doubts[unit] && has_acted_unseen(marking, module, unit))
				blame(marking, module, unit);
	}
	const TiaMap *survey = marking->state.survey;
	for (guint i = 0; survey && i < survey->units->len; i++) {
		if (!(tia_map_unit(survey, i)->shape.flags & TIA_UNIT_ACTS_UNSEEN))
			continue;
		const TiaFile *file = tia_map_file(survey, tia_map_unit(survey, i)->file);
		const TiaModule *module = tia_module_at(marking, file->path);
		if (file->n_units == module->source->outline->n_units &&
		    !has_acted_unseen(marking, module, i - file->first_unit))
			blame(marking, module, i - file->first_unit);
	}
}

gboolean tia_rule_unsure(TiaMarking *marking)
{
	judge_unseen_actions(marking);
	if (marking->everyone.mask & TIA_HIT)
		return FALSE;
	tia_readers_index(marking);
	g_autofree const TiaCause **runs = find_doubted_runs(marking);
	g_autoptr(GPtrArray) owners = tia_slots_list(marking->state.slots);
	Doubts doubts = {marking, runs, NULL, NULL};
	gboolean has_news =
		marking->state.unexplained && judge_explained(&doubts, marking->state.unexplained);
	for (guint i = 0; i < owners->len; i++)
		has_news |= judge_owner(&doubts, owners->pdata[i]);
	g_clear_pointer(&doubts.outside, g_hash_table_unref);
	return has_news;
}
