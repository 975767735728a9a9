/*
 * A survey shows what all imports have built, and not which of them did it, nor what C code or a
 * server keeps. These flags add files to collect and tests to run for that.
 */

#include "select/actions.h"

#include "select/libraries.h"
#include "select/names.h"
#include "select/resolve.h"

#include <string.h>

#define CHANGES (TIA_REF_CALLED | TIA_REF_MUTATED | TIA_REF_ASSIGNED)

typedef struct {
	TiaProgram *program;
	GHashTable *compiled;
	guint *of_bodies; /* for each unit of the map: 1 + what running it gives, or 0 */
	const TiaRef *ref;
	guint flags;
} Search;

static void inspect(const TiaStep *step, gpointer data)
{
	Search *search = data;
	guint use = search->ref->flags;
	if (step->kind == TIA_STEP_NAME || step->kind == TIA_STEP_SOURCE)
		return;
	if (step->kind != TIA_STEP_EXTERNAL) {
		search->flags |= TIA_UNIT_ACTS;
		return;
	}
	gboolean is_for_effect = (use & (TIA_REF_DISCARDED | TIA_REF_ASSIGNED)) != 0;
	if (use & TIA_REF_CALLED && (tia_library_only_skips(step->name) ||
				     (!is_for_effect && tia_library_is_pure(step->name))))
		return;
	g_autofree char *package = g_strndup(step->name, strcspn(step->name, "."));
	search->flags |= TIA_UNIT_ACTS;
	gboolean has_c_state = g_hash_table_contains(search->compiled, package) &&
			       !tia_library_only_speeds_up(package);
	if (is_for_effect && (has_c_state || tia_name_acts_unseen(step->name)))
		search->flags |= TIA_UNIT_ACTS_UNSEEN;
}

static guint flags_of(Search *search, const TiaMap *map, guint index, gboolean in_head)
{
	const TiaFile *file = tia_map_file(map, tia_map_unit(map, index)->file);
	TiaSource *source = tia_program_source(search->program, file->path);
	if (source->outline->n_units != file->n_units)
		return TIA_UNIT_ACTS;
	TiaPlace place = {source, index - file->first_unit};
	const TiaUsage *usage =
		in_head ? &tia_place_unit(place)->head : &tia_place_unit(place)->body;
	search->flags = usage->flags & (TIA_USE_UNREADABLE | TIA_USE_MUTATES) ? TIA_UNIT_ACTS : 0;
	for (guint i = 0; i < usage->n_refs; i++) {
		search->ref = &usage->refs[i];
		if (search->ref->flags & CHANGES && !(search->ref->flags & TIA_REF_DEFERRED))
			tia_resolve(search->program, source,
				    in_head ? tia_outline_owner(source->outline, place.unit)
					    : TIA_NO_UNIT,
				    search->ref->chain, inspect, search);
	}
	return search->flags;
}

static guint flags_of_context(Search *search, const TiaMap *map, TiaSetId set)
{
	guint flags = 0;
	g_autoptr(GArray) context = tia_map_expand(map, set);
	for (guint i = 0; i < context->len; i++) {
		TiaDep dep = g_array_index(context, TiaDep, i);
		guint index = tia_dep_index(dep);
		if (tia_dep_kind(dep) == TIA_DEP_UNIT) {
			if (!search->of_bodies[index])
				search->of_bodies[index] = 1 + flags_of(search, map, index, FALSE);
			flags |= TIA_UNIT_ACTS | (search->of_bodies[index] - 1);
		} else if (tia_map_fact(map, index)->kind == TIA_FACT_RAN) {
			flags |= TIA_UNIT_ACTS;
		} else if (tia_map_fact(map, index)->kind == TIA_FACT_UNSEEN &&
			   g_str_equal(tia_map_fact(map, index)->key, TIA_UNSEEN_SOCKET)) {
			flags |= TIA_UNIT_ACTS | TIA_UNIT_ACTS_UNSEEN;
		}
	}
	return flags;
}

static gboolean lists_subclasses(const TiaMap *map, TiaInputs *inputs)
{
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		const TiaOutline *outline =
			file->n_units ? inputs->outline(inputs, file->path) : NULL;
		for (guint unit = 0; outline && unit < 2 * outline->n_units; unit++) {
			const TiaUnit *whole = &outline->units[unit / 2];
			const TiaUsage *usage = unit % 2 ? &whole->body : &whole->head;
			for (guint ref = 0; ref < usage->n_refs; ref++)
				if (g_str_has_suffix(usage->refs[ref].chain, ".__subclasses__"))
					return TRUE;
		}
	}
	return FALSE;
}

void tia_actions_flag(TiaMap *map, TiaInputs *inputs, const TiaSettings *settings,
		      GHashTable *compiled)
{
	g_autoptr(TiaProgram) program = tia_program_new(map, inputs, settings);
	g_autofree guint *of_bodies = g_new0(guint, map->units->len + 1);
	Search search = {program, compiled, of_bodies, NULL, 0};
	gboolean are_classes_listed = lists_subclasses(map, inputs);
	for (guint i = 0; i < map->units->len; i++) {
		TiaShape *shape = &tia_map_unit(map, i)->shape;
		if (shape->kind == TIA_UNIT_INNER || shape->kind == TIA_UNIT_IMPORT ||
		    shape->flags & TIA_UNIT_MAIN_ONLY)
			continue;
		shape->flags |= flags_of(&search, map, i, TRUE) |
				flags_of_context(&search, map, tia_map_unit(map, i)->context);
		if (tia_program_budget(program)->shortage)
			shape->flags |= TIA_UNIT_ACTS | TIA_UNIT_ACTS_UNSEEN;
		if (shape->kind == TIA_UNIT_CLASS && are_classes_listed)
			shape->flags |= TIA_UNIT_ACTS;
	}
}
