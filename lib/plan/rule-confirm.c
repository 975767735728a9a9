/*
 * What changed code does at import is foreseen from its text, which can hide a call behind a
 * variable, a property or an operator. Its first import shows what it really ran.
 */

#include "plan/origin.h"

static gboolean is_in_doubt(const TiaImpact *impact, const char *path)
{
	guint file = tia_map_find_file(impact->map, path);
	if (file == TIA_NO_FILE)
		return TRUE;
	const TiaModule *module = impact->files[file].module;
	guint flags = tia_map_file(impact->map, file)->flags;
	return flags & TIA_FILE_UNCONFIRMED || !(flags & TIA_FILE_LOADED) ||
	       (module && module->is_foreseen);
}

static gboolean has_effect(const GPtrArray *effects, const TiaFact *wanted)
{
	for (guint i = 0; i < effects->len; i++) {
		const TiaFact *fact = effects->pdata[i];
		if (fact->kind == wanted->kind && g_str_equal(fact->key, wanted->key))
			return TRUE;
	}
	return FALSE;
}

static void apply_new_effects(TiaImpact *impact, const TiaMap *recorded, const TiaFile *file,
			      guint unit)
{
	TiaModule *module = tia_module_at(impact, file->path);
	if (module->source->outline->n_units != file->n_units)
		return;
	guint old = tia_module_old_unit(module, unit);
	g_autoptr(GPtrArray) known = tia_map_facts(
		impact->map,
		old == TIA_NO_UNIT ? TIA_EMPTY_SET : tia_map_unit(impact->map, old)->effects);
	g_autoptr(GPtrArray) seen =
		tia_map_facts(recorded, tia_map_unit(recorded, file->first_unit + unit)->effects);
	const TiaCause *cause =
		tia_module_cause(impact, module, unit, NULL, "has a new effect at import");
	/* The readers of a module that is new to the map are new or changed themselves. */
	TiaOrigin origin = {impact, module->source->path, (file->flags & TIA_FILE_RESIDENT) != 0,
			    !module->pairing, tia_hit(cause)};
	for (guint i = 0; i < seen->len; i++)
		if (!has_effect(known, seen->pdata[i]))
			tia_apply_effect(&origin, seen->pdata[i]);
}

void tia_rule_confirm(TiaImpact *impact, const TiaMap *recorded)
{
	for (guint i = 0; i < recorded->files->len; i++) {
		const TiaFile *file = tia_map_file(recorded, i);
		if (!file->n_units || !is_in_doubt(impact, file->path))
			continue;
		for (guint unit = 0; unit < file->n_units; unit++)
			if (tia_map_unit(recorded, file->first_unit + unit)->effects)
				apply_new_effects(impact, recorded, file, unit);
	}
}
