/*
 * A volatile slot is not an equal one, and neither is one that cannot be read. It has changed if
 * code that binds or names it at import may now do something else. So has what a digest cannot
 * reach.
 */

#include "plan/analysis.h"

#include <string.h>

/* Why each unit of the map may have run otherwise under a statement, or NULL. */
static const TiaCause **find_doubted_runs(TiaImpact *impact)
{
	const TiaMap *map = impact->map;
	const TiaCause **causes = g_new0(const TiaCause *, map->units->len + 1);
	for (guint i = 0; i < impact->module_list->len; i++) {
		const TiaModule *module = impact->module_list->pdata[i];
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

static const TiaCause *doubt_of_global(TiaImpact *impact, TiaModule *module, const char *name,
				       const TiaCause *const *runs)
{
	const GArray *bindings = tia_source_bindings(module->source, name);
	const TiaCause *cause = module->lost_action;
	for (guint i = 0; !cause && bindings && i < bindings->len; i++)
		cause = doubt_of_unit(module, g_array_index(bindings, TiaBinding, i).unit);
	return cause ? cause
		     : doubt_of_readers(tia_module_symbol(impact, module, name)->readers, runs);
}

/* What no statement of its class binds comes from a metaclass, which may use any of them. */
static const TiaCause *doubt_of_member(TiaImpact *impact, const char *class, const char *name,
				       const TiaCause *const *runs)
{
	const char *label;
	TiaModule *module = tia_module_named(impact, class, &label);
	if (!module)
		return impact->unsurveyed;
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
		     : doubt_of_readers(g_hash_table_lookup(impact->attributes, name), runs);
}

static gboolean judge_owner(TiaImpact *impact, const TiaOwner *owner, const TiaCause *const *runs)
{
	gboolean has_news = FALSE;
	gboolean is_module = *owner->name == TIA_OWNER_MODULE;
	for (TiaSlotPair pair = {0};
	     tia_next_slot_pair(owner->stages[TIA_ALL_IMPORTED], NULL, &pair);) {
		TiaSlot *slot = pair.slots[0];
		if (!(slot->flags & (TIA_SLOT_VOLATILE | TIA_SLOT_UNREADABLE)) || !*slot->name ||
		    g_hash_table_contains(impact->suspected, slot) ||
		    !tia_budget_work(impact->budget, 1))
			continue;
		const TiaCause *cause =
			is_module ? doubt_of_global(impact, tia_module_at(impact, owner->name + 1),
						    slot->name, runs)
				  : doubt_of_member(impact, owner->name + 1, slot->name, runs);
		if (!cause)
			continue;
		has_news = g_hash_table_add(impact->suspected, slot);
		tia_rule_slot(impact, owner->name, &(TiaSlotPair){.slots = {slot, slot}}, cause);
	}
	return has_news;
}

static void blame(TiaImpact *impact, const TiaModule *module, guint unit)
{
	if (!(impact->everyone.mask & TIA_HIT))
		impact->everyone = tia_hit(tia_module_cause(impact, module, unit,
							    module->doubts[unit], TIA_ACTS_UNSEEN));
}

static gboolean has_acted_unseen(const TiaImpact *impact, const TiaModule *module, guint unit)
{
	guint old = tia_module_old_unit(module, unit);
	return old != TIA_NO_UNIT &&
	       tia_map_unit(impact->map, old)->shape.flags & TIA_UNIT_ACTS_UNSEEN;
}

static void judge_unseen_actions(TiaImpact *impact)
{
	for (guint i = 0; i < impact->module_list->len; i++) {
		const TiaModule *module = impact->module_list->pdata[i];
		for (guint unit = 0;
		     module->flags & TIA_FILE_RESIDENT && unit < module->source->outline->n_units;
		     unit++)
			if (module->doubts[unit] && has_acted_unseen(impact, module, unit))
				blame(impact, module, unit);
	}
	const TiaMap *survey = impact->survey;
	for (guint i = 0; survey && i < survey->units->len; i++) {
		if (!(tia_map_unit(survey, i)->shape.flags & TIA_UNIT_ACTS_UNSEEN))
			continue;
		const TiaFile *file = tia_map_file(survey, tia_map_unit(survey, i)->file);
		const TiaModule *module = tia_module_at(impact, file->path);
		if (file->n_units == module->source->outline->n_units &&
		    !has_acted_unseen(impact, module, i - file->first_unit))
			blame(impact, module, i - file->first_unit);
	}
}

gboolean tia_rule_unsure(TiaImpact *impact)
{
	judge_unseen_actions(impact);
	if (impact->everyone.mask & TIA_HIT)
		return FALSE;
	tia_readers_index(impact);
	g_autofree const TiaCause **runs = find_doubted_runs(impact);
	g_autoptr(GPtrArray) owners = tia_slots_list(impact->slots);
	gboolean has_news = FALSE;
	for (guint i = 0; i < owners->len; i++) {
		const TiaOwner *owner = owners->pdata[i];
		if (*owner->name == TIA_OWNER_MODULE || *owner->name == TIA_OWNER_CLASS)
			has_news |= judge_owner(impact, owner, runs);
	}
	return has_news;
}
