/* Notes that an object is changed, and with it each that shares its state. */

#include "plan/touch.h"

#include "plan/libraries.h"
#include "plan/lore.h"
#include "plan/receivers.h"
#include "repo/git.h"

#include <string.h>

void tia_touch_anything(TiaSearch *search, const char *name)
{
	if (!search->effects->unbounded)
		search->effects->unbounded = g_strdup(
			name + (g_str_has_prefix(name, "builtins.") ? strlen("builtins.") : 0));
}

void tia_touch_name(TiaSearch *search, const TiaSource *source, const char *name)
{
	if (g_str_equal(name, "__dict__"))
		name = "*";
	g_hash_table_add(search->effects->touched, g_strconcat(source->path, ":", name, NULL));
}

void tia_touch_holder(TiaSearch *search, TiaPlace place)
{
	for (guint outer = place.unit; outer != TIA_NO_UNIT;
	     outer = place.source->outline->units[outer].shape.parent)
		if (place.source->outline->units[outer].shape.kind != TIA_UNIT_STATEMENT)
			place.unit = outer;
	tia_touch_name(search, place.source, tia_place_unit(place)->shape.name);
}

/* A class can give every caller the one object that it keeps. */
static void touch_keeper(TiaSearch *search, const TiaStep *class)
{
	TiaPlace place = {class->source, class->unit};
	const char *const *names =
		*class->rest ? TIA_STRV(*class->rest) : TIA_STRV("__new__", "__call__");
	for (; *names; names++) {
		g_autoptr(GArray) makers = tia_inherited_members(search->program, place, *names);
		for (guint i = 0; i < makers->len; i++)
			if (tia_place_unit(g_array_index(makers, TiaPlace, i))->shape.flags &
			    TIA_KEEPS_RESULTS)
				tia_touch(search, class);
	}
}

static gboolean makes_own_object(const TiaSearch *search, const char *call)
{
	return !tia_library_returns_shared(call) &&
	       (tia_library_is_pure(call, FALSE) || tia_library_makes_values(call) ||
		tia_name_is_under(call, search->rules->pure));
}

/* An object that a statement took from elsewhere is changed there as well. */
static void touch_origin(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	gboolean is_called = (use->ref->flags & TIA_REF_CALLED) != 0;
	gboolean is_alias = !is_called && use->usage->n_refs == 1;
	const TiaUnit *unit = tia_step_unit(step);
	if (step->kind == TIA_STEP_EXTERNAL &&
	    (is_called ? !makes_own_object(use->search, step->name)
		       : is_alias && !g_str_has_prefix(step->name, "builtins.")))
		tia_touch_anything(use->search, step->name);
	if (step->kind == TIA_STEP_EXTERNAL && use->usage->flags & TIA_USE_LOOPS &&
	    use->ref->flags & TIA_REF_VALUE && tia_lore_is_package(step->name))
		tia_touch_anything(use->search, step->name);
	/* It may be a part of any object that the statement holds or calls a method of. */
	if (unit && (unit->shape.kind == TIA_UNIT_STATEMENT
			     ? tia_object_can_change(use->search, step)
			     : is_alias && unit->shape.kind != TIA_UNIT_FUNCTION))
		tia_touch(use->search, step);
	/* The variable of a loop stands for each class and function in turn. */
	if (unit && unit->shape.kind != TIA_UNIT_STATEMENT && !is_called && !*step->rest &&
	    use->usage->flags & TIA_USE_LOOPS)
		tia_touch(use->search, step);
	if (unit && is_called && unit->shape.kind == TIA_UNIT_CLASS)
		touch_keeper(use->search, step);
	if (unit && is_called && unit->shape.kind == TIA_UNIT_FUNCTION) {
		tia_search_add_function(use->search, (TiaPlace){step->source, step->unit});
		use->search->mutates = TRUE;
	}
}

gboolean tia_object_can_change(const TiaSearch *search, const TiaStep *object)
{
	const TiaUnit *unit = tia_step_unit(object);
	return !(unit && unit->shape.flags & TIA_UNIT_CONSTANT) &&
	       !tia_object_is_made_by(search->program, object, tia_lore_makes_immutable);
}

static gboolean is_container(const TiaSearch *search, const TiaStep *object)
{
	const TiaUnit *unit = tia_step_unit(object);
	if (!unit || !(unit->head.flags & TIA_USE_MAKES_OBJECT))
		return FALSE;
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (unit->head.refs[i].flags & TIA_REF_OUTERMOST &&
		    unit->head.refs[i].flags & TIA_REF_CALLED &&
		    !tia_name_must_be(search->program, (TiaPlace){object->source, object->unit},
				      unit->head.refs[i].chain, tia_library_makes_container))
			return FALSE;
	return TRUE;
}

gboolean tia_method_can_change(const TiaSearch *search, const TiaStep *object, const char *method)
{
	return !(tia_container_only_reads(method) && is_container(search, object)) &&
	       !(tia_logger_only_reports(method) &&
		 tia_object_is_made_by(search->program, object, tia_library_makes_logger));
}

gboolean tia_object_is_plain(const TiaUnit *statement)
{
	for (guint i = 0; i < statement->head.n_refs; i++)
		if (!(statement->head.refs[i].flags & (TIA_REF_QUOTED | TIA_REF_ANNOTATION)))
			return FALSE;
	return TRUE;
}

/* After `@main.group()`, main holds what was decorated, with all that is added to that. */
static void touch_decorator(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	if (use->ref->flags & TIA_REF_DECORATOR && tia_step_unit(step) && *step->rest)
		tia_touch(use->search, step);
}

void tia_touch(TiaSearch *search, const TiaStep *object)
{
	const TiaUnit *unit = tia_step_unit(object);
	tia_touch_name(search, object->source, object->name);
	if (!unit || !g_hash_table_add(search->seen, (gpointer)&unit->head))
		return;
	/* What one call has returned together may share its state. */
	g_auto(GStrv) names = g_strsplit(
		unit->head.flags & TIA_USE_UNCONDITIONAL ? unit->shape.name : "", " ", -1);
	for (char **name = names; *name; name++)
		tia_touch_name(search, object->source, *name);
	tia_search_uses(search, (TiaPlace){object->source, object->unit}, TRUE,
			unit->shape.kind == TIA_UNIT_STATEMENT ? touch_origin : touch_decorator);
}
