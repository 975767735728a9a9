/* When code changes an object through a variable, finds the objects that this can be. */

#include "plan/suspects.h"

#include "plan/libraries.h"
#include "plan/lore.h"
#include "plan/receivers.h"
#include "plan/touch.h"

/* The statement that binds `name` in the body of a class, or NULL. */
static const TiaUnit *class_variable(TiaPlace class, const char *name)
{
	TiaPlace member = tia_place_member(class, name);
	const TiaUnit *unit = member.unit == TIA_NO_UNIT ? NULL : tia_place_unit(member);
	return unit && unit->shape.kind == TIA_UNIT_STATEMENT ? unit : NULL;
}

static gboolean has_container(const TiaSearch *search, TiaPlace class, const char *name)
{
	const TiaUnit *variable = class_variable(class, name);
	TiaStep member = {TIA_STEP_OBJECT, class.source, name, tia_place_member(class, name).unit,
			  NULL};
	return variable && variable->head.flags & TIA_USE_MAKES_OBJECT &&
	       tia_object_can_change(search, &member);
}

/* A function hands classes to isinstance() all the time, so it takes more to suspect one. */
static gboolean is_class_suspect(const TiaSearch *search, const TiaStep *step)
{
	TiaPlace class = {step->source, step->unit};
	if (*step->rest)
		return !step->rest[1] && has_container(search, class, *step->rest);
	GHashTableIter each;
	g_hash_table_iter_init(&each, search->assigned);
	for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);)
		if (class_variable(class, name))
			return TRUE;
	return FALSE;
}

static void touch_assigned_globals(TiaSearch *search, const TiaSource *source)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, search->assigned);
	for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);)
		tia_touch_name(search, source, name);
}

static gboolean is_shared(const TiaUse *use, const TiaStep *step)
{
	return tia_step_unit(step) && !(use->ref->flags & TIA_REF_QUOTED) &&
	       tia_object_can_change(use->search, step) &&
	       !tia_object_is_made_by(use->search->program, step, tia_lore_makes_context_local);
}

/* Libraries' names are passed around all the time, and few of them for being changed. */
static gboolean is_library_suspect(const TiaUse *use, const char *name)
{
	guint flags = use->ref->flags;
	if (flags & TIA_REF_CALLED)
		return !(flags & TIA_REF_OUTERMOST) && g_str_equal(name, "logging.getLogger");
	if (!(flags & TIA_REF_VALUE) || flags & (TIA_REF_BASE | TIA_REF_QUOTED))
		return FALSE;
	return use->in_head &&
	       (tia_lore_is_process_state(name) ||
		(tia_lore_is_package(name) && g_hash_table_size(use->search->assigned)) ||
		(g_hash_table_contains(use->search->assigned, "*") &&
		 tia_lore_makes_library_object(name) && !tia_lore_makes_immutable(name)));
}

/* As in `Table("users", metadata)`: a library changes objects of its own kind. */
static void touch_lent(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	if (use->ref->flags & TIA_REF_VALUE && is_shared(use, step) &&
	    tia_object_is_made_by(use->search->program, step, tia_lore_makes_library_object))
		tia_touch(use->search, step);
}

static void touch_at_hand(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	gboolean is_value = (use->ref->flags & (TIA_REF_VALUE | TIA_REF_BASE)) != 0;
	if (step->kind == TIA_STEP_MODULE && !step->name && is_value)
		touch_assigned_globals(use->search, step->source);
	if (step->kind == TIA_STEP_EXTERNAL && is_library_suspect(use, step->name))
		tia_touch_anything(use->search, step->name);
	if (!is_shared(use, step))
		return;
	const TiaShape *shape = &tia_step_unit(step)->shape;
	gboolean is_held = is_value || *step->rest;
	if (shape->kind == TIA_UNIT_CLASS && is_value && use->in_head)
		tia_receivers_add(use->search->program, (TiaPlace){step->source, step->unit},
				  use->search->receivers);
	/* What a function has kept is reached through that function. */
	if (shape->flags & TIA_KEEPS_RESULTS ||
	    (shape->kind == TIA_UNIT_STATEMENT ? is_held || use->in_head
					       : is_held && use->in_head) ||
	    (shape->kind == TIA_UNIT_CLASS && is_value && is_class_suspect(use->search, step)))
		tia_touch(use->search, step);
}

static void touch_value(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	if (use->ref->flags & TIA_REF_VALUE && is_shared(use, step) &&
	    tia_step_unit(step)->shape.kind == TIA_UNIT_STATEMENT)
		tia_touch(use->search, step);
}

/* As in `take(PORTS)`, where take() calls the get() of a queue. */
static void touch_receiver(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	if (tia_step_unit(step) && !tia_object_is_plain(tia_step_unit(step)) &&
	    !tia_object_is_made_by(use->search->program, step, tia_library_makes_logger))
		touch_value(step, data);
}

static void touch_stored(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	if (use->ref->flags & TIA_REF_STORED)
		touch_value(step, data);
}

static gboolean assigns_attribute(const TiaUsage *usage, const char *name)
{
	for (guint i = 0; i < usage->n_refs; i++)
		if (usage->refs[i].flags & TIA_REF_ASSIGNED && *usage->refs[i].chain == '.' &&
		    g_str_equal(usage->refs[i].chain + 1, name))
			return TRUE;
	return FALSE;
}

/* An attribute is shared if the body of the class holds it, or if it is set to a global. */
static void touch_if_shared(TiaSearch *search, TiaPlace class, const char *name,
			    gboolean is_changed)
{
	const TiaUnit *variable = class_variable(class, name);
	if (has_container(search, class, name) && (is_changed || !tia_object_is_plain(variable)))
		tia_touch_holder(search, class);
	else if (variable)
		tia_search_uses(search, tia_place_member(class, name), TRUE, touch_value);
	TiaPlace constructor = tia_place_member(class, "__init__");
	if (constructor.unit != TIA_NO_UNIT &&
	    assigns_attribute(&tia_place_unit(constructor)->body, name))
		tia_search_uses(search, constructor, FALSE, touch_stored);
}

static void each_use(TiaSearch *search, TiaPlace place, TiaStepFunc func)
{
	tia_search_uses(search, place, TRUE, func);
	for (guint i = 0; i < search->functions->len; i++)
		tia_search_uses(search, g_array_index(search->functions, TiaPlace, i), FALSE, func);
}

/* Python hands the class that it is making to each descriptor. */
static void touch_if_described(TiaSearch *search, TiaPlace class)
{
	for (guint i = 0; i < search->functions->len; i++)
		if (g_str_equal(tia_place_unit(g_array_index(search->functions, TiaPlace, i))
					->shape.name,
				"__set_name__"))
			tia_touch_holder(search, class);
}

void tia_touch_suspects(TiaSearch *search, TiaPlace place)
{
	if (search->lends)
		each_use(search, place, touch_lent);
	if (search->mutates)
		each_use(search, place, touch_at_hand);
	else if (search->calls_methods)
		each_use(search, place, touch_receiver);
	if (search->mutates && tia_place_unit(place)->shape.kind == TIA_UNIT_CLASS)
		touch_if_described(search, place);
	GHashTableIter each;
	g_hash_table_iter_init(&each, search->members);
	for (gpointer name, is_changed;
	     g_hash_table_iter_next(&each, &name, &is_changed) &&
	     tia_budget_work(tia_program_budget(search->program), search->receivers->len);)
		for (guint i = 0; i < search->receivers->len; i++)
			touch_if_shared(search, g_array_index(search->receivers, TiaPlace, i), name,
					GPOINTER_TO_INT(is_changed));
}
