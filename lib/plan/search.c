/* Finds the functions that evaluating a unit may run. */

#include "plan/search.h"

#include "plan/receivers.h"
#include "repo/git.h"

/* What runs later of a statement is a lambda in it, or a callable that it has kept. */
static gboolean is_evaluated(const TiaUse *use)
{
	guint flags = use->ref->flags;
	if (flags & (TIA_REF_ANNOTATION | TIA_REF_IMPORT))
		return FALSE;
	if (flags & TIA_REF_DEFERRED)
		return !use->in_head;
	return use->in_head || use->usage != &tia_place_unit(use->place)->head ||
	       !(flags & (TIA_REF_CALLED | TIA_REF_ASSIGNED | TIA_REF_MUTATED));
}

const TiaUsage *tia_search_usage(TiaPlace place, gboolean in_head)
{
	const TiaUnit *unit = tia_place_unit(place);
	return in_head || unit->shape.kind == TIA_UNIT_STATEMENT ? &unit->head : &unit->body;
}

void tia_search_uses(TiaSearch *search, TiaPlace place, gboolean in_head, TiaStepFunc func)
{
	TiaUse use = {search, place, tia_search_usage(place, in_head), NULL, in_head};
	guint owner = in_head ? tia_outline_owner(place.source->outline, place.unit) : TIA_NO_UNIT;
	for (guint i = 0; i < use.usage->n_refs; i++) {
		use.ref = &use.usage->refs[i];
		if (is_evaluated(&use))
			tia_resolve(search->program, place.source, owner, use.ref->chain, func,
				    &use);
	}
}

void tia_search_add_function(TiaSearch *search, TiaPlace place)
{
	if (place.unit != TIA_NO_UNIT &&
	    g_hash_table_add(search->seen, (gpointer)tia_place_unit(place)))
		g_array_append_val(search->functions, place);
}

static void call_function(TiaSearch *search, TiaPlace function, guint flags)
{
	if (function.unit == TIA_NO_UNIT)
		return;
	tia_search_add_function(search, function);
	/* In `@factory(...)`, what the factory returns runs as well. */
	const TiaOutline *outline = function.source->outline;
	for (guint i = function.unit + 1; flags & TIA_REF_RECALLED && i < outline->n_units &&
					  outline->units[i].shape.kind == TIA_UNIT_INNER;
	     i++)
		if (outline->units[i].shape.parent == function.unit)
			tia_search_add_function(search, (TiaPlace){function.source, i});
}

static void call_inherited(TiaSearch *search, TiaPlace class, const char *name, guint flags)
{
	g_autoptr(GArray) members = tia_inherited_members(search->program, class, name);
	for (guint i = 0; i < members->len; i++)
		call_function(search, g_array_index(members, TiaPlace, i), flags);
}

void tia_search_add_members(TiaSearch *search, TiaPlace class, const char *const *names)
{
	for (; search->follow_calls && *names; names++)
		call_inherited(search, class, *names, 0);
}

static void note_method(TiaSearch *search, const char *name, guint flags)
{
	flags |= GPOINTER_TO_UINT(g_hash_table_lookup(search->methods, name));
	g_hash_table_insert(search->methods, g_strdup(name), GUINT_TO_POINTER(flags));
}

void tia_search_noted_methods(TiaSearch *search)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, search->methods);
	for (gpointer name, flags;
	     g_hash_table_iter_next(&each, &name, &flags) &&
	     tia_budget_work(tia_program_budget(search->program), search->receivers->len);)
		for (guint i = 0; i < search->receivers->len; i++)
			call_function(search,
				      tia_place_member(
					      g_array_index(search->receivers, TiaPlace, i), name),
				      GPOINTER_TO_UINT(flags));
}

/* The object's class is unknown: it may be one of those at hand, or any in the caller's file. */
void tia_search_unknown_call(const TiaUse *use, const TiaStep *step)
{
	const char *name = tia_chain_last(use->ref->chain);
	TiaSource *source = use->place.source;
	guint owner = tia_outline_owner(source->outline, use->place.unit);
	/* Only super() gets its constructor called by name. */
	if (owner != TIA_NO_UNIT &&
	    (g_str_equal(name, "__init__") || g_str_equal(name, "__new__"))) {
		call_inherited(use->search, (TiaPlace){source, owner}, name, 0);
		return;
	}
	note_method(use->search, name, use->ref->flags);
	for (guint i = 0; !step->rest[1] && i < source->outline->n_units; i++) {
		const TiaShape *shape = &source->outline->units[i].shape;
		if (shape->kind == TIA_UNIT_FUNCTION && shape->parent != TIA_NO_UNIT &&
		    g_str_equal(shape->name, *step->rest))
			call_function(use->search, (TiaPlace){source, i}, use->ref->flags);
	}
}

/* A variable that is called holds what its statement names, or what a call there returned. */
static void call_origin(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	const TiaUnit *unit = tia_step_unit(step);
	if (unit && *step->rest)
		note_method(use->search, tia_chain_last(use->ref->chain), TIA_REF_RECALLED);
	else if (unit && unit->shape.kind == TIA_UNIT_FUNCTION)
		call_function(use->search, (TiaPlace){step->source, step->unit}, TIA_REF_RECALLED);
}

void tia_search_call(const TiaUse *use, const TiaStep *step, const char *method)
{
	TiaSearch *search = use->search;
	TiaPlace object = {step->source, step->unit};
	TiaUnitKind kind = tia_place_unit(object)->shape.kind;
	guint flags = use->ref->flags;
	if (kind == TIA_UNIT_CLASS || kind == TIA_UNIT_STATEMENT)
		tia_receivers_add(search->program, object, search->receivers);
	if (method && kind == TIA_UNIT_CLASS && !step->rest[1]) {
		call_inherited(search, object, method, flags);
	} else if (method) {
		note_method(search, method, flags);
	} else if (kind == TIA_UNIT_FUNCTION) {
		call_function(search, object, flags);
	} else if (kind == TIA_UNIT_CLASS) {
		tia_search_add_members(search, object,
				       TIA_STRV("__new__", "__init__", "__post_init__"));
		if (flags & TIA_REF_RECALLED)
			call_inherited(search, object, "__call__", flags);
	} else {
		note_method(search, "__call__", flags);
		tia_search_uses(search, object, TRUE, call_origin);
	}
}
