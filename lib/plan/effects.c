/* Decides which uses of a name change an object. */

#include "plan/effects.h"

#include "outline/words.h"
#include "plan/libraries.h"
#include "plan/lore.h"
#include "plan/receivers.h"
#include "plan/suspects.h"
#include "plan/touch.h"
#include "repo/git.h"

#include <string.h>

static void use_external(const TiaUse *use, const char *name)
{
	guint flags = use->ref->flags;
	if (flags & TIA_REF_BASE && tia_lore_base_registers(name))
		tia_touch_anything(use->search, name);
	if (flags & (TIA_REF_MUTATED | TIA_REF_ASSIGNED) &&
	    (!g_str_has_prefix(name, "builtins.") || strchr(use->ref->chain, '.') ||
	     g_str_equal(use->ref->chain, "__builtins__")))
		tia_touch_anything(use->search, name);
	if (!(flags & TIA_REF_CALLED) || tia_name_is_under(name, use->search->rules->pure))
		return;
	if (use->usage->flags & TIA_USE_MUTATES && tia_library_returns_shared(name))
		tia_touch_anything(use->search, name);
	/* A call whose result is dropped is there for what it does to its arguments. */
	use->search->mutates |= flags & TIA_REF_DISCARDED && !g_str_has_prefix(name, "pytest.") &&
				!g_str_has_suffix(name, ".__init__");
	if (tia_library_is_pure(name, (flags & TIA_REF_DISCARDED) != 0) ||
	    (!use->in_head && tia_lore_only_reports(name)))
		return;
	use->search->lends = TRUE;
	if (flags & (TIA_REF_DISCARDED | TIA_REF_DECORATOR) || !tia_library_makes_values(name))
		tia_touch_anything(use->search, name);
}

static void inspect_base(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	const TiaUnit *unit = tia_step_unit(step);
	if (!(use->ref->flags & TIA_REF_BASE))
		return;
	if (step->kind == TIA_STEP_EXTERNAL && tia_lore_base_registers(step->name))
		tia_touch_anything(use->search, step->name);
	if (unit && unit->shape.kind == TIA_UNIT_STATEMENT &&
	    tia_object_can_change(use->search, step))
		tia_touch(use->search, step);
	if (!unit || unit->shape.kind != TIA_UNIT_CLASS ||
	    !g_hash_table_add(use->search->seen, (gpointer)unit))
		return;
	if (use->search->counts_subclasses)
		g_hash_table_add(use->search->effects->touched, g_strdup(TIA_TOUCHES_SUBCLASSES));
	TiaPlace base = {step->source, step->unit};
	tia_search_add_members(use->search, base, TIA_STRV("__init_subclass__"));
	if (use->search->follow_calls &&
	    (use->ref->flags & TIA_REF_KEYWORD || tia_is_metaclass(use->search->program, base)))
		tia_search_add_members(use->search, base, TIA_STRV("__new__", "__init__"));
	tia_search_uses(use->search, base, TRUE, inspect_base);
}

/* Most lambdas are for later. If one does run, the recording shows what it calls. */
static gboolean follows(const TiaUse *use)
{
	return use->search->follow_calls && !(use->ref->flags & TIA_REF_DEFERRED);
}

/* In `map(names.append, more)`, the method is called out of sight. */
static gboolean hands_on_mutator(const TiaUse *use, const TiaStep *step)
{
	guint flags = use->ref->flags;
	if (!(flags & TIA_REF_VALUE) || flags & TIA_REF_QUOTED || !*step->rest)
		return FALSE;
	/* Any attribute of a library's object can be such a method. */
	return tia_word_fills_container(tia_chain_last(use->ref->chain)) ||
	       (flags & TIA_REF_PASSED &&
		tia_object_is_made_by(use->search->program, step, tia_lore_makes_library_object) &&
		tia_object_can_change(use->search, step));
}

static void call_object(const TiaUse *use, const TiaStep *step)
{
	const TiaUnit *unit = tia_step_unit(step);
	TiaUnitKind kind = unit ? unit->shape.kind : TIA_UNIT_STATEMENT;
	const char *method = *step->rest ? tia_chain_last(use->ref->chain) : NULL;
	if (unit && follows(use))
		tia_search_call(use, step, method);
	if (unit && kind == TIA_UNIT_STATEMENT && !method)
		tia_search_add_function(use->search, (TiaPlace){step->source, step->unit});
	gboolean is_known_code =
		method ? kind == TIA_UNIT_CLASS && !step->rest[1] &&
				 tia_source_member(step->source, step->unit, method) != TIA_NO_UNIT
		       : kind == TIA_UNIT_CLASS || kind == TIA_UNIT_FUNCTION;
	gboolean may_change =
		method ? step->rest[1] || tia_method_can_change(use->search, step, method)
		       : (use->ref->flags & TIA_REF_DISCARDED) != 0;
	if (!is_known_code && (may_change || use->ref->flags & TIA_REF_DECORATOR) &&
	    tia_object_can_change(use->search, step))
		tia_touch(use->search, step);
}

static void note_changed_member(const TiaUse *use, const TiaStep *step)
{
	if (!*step->rest)
		return;
	/* The rest can come from an import, and so be longer than what the use itself spells. */
	g_autofree char *tail =
		step->rest[1] ? g_strconcat(".", step->rest[g_strv_length(step->rest) - 1], NULL)
			      : NULL;
	gboolean is_likely = tia_use_changes_object(tail ? tail : "", use->ref->flags);
	if (!is_likely && !(tail && use->ref->flags & TIA_REF_CALLED))
		return;
	TiaPlace object = {step->source, step->unit};
	if (step->kind == TIA_STEP_UNKNOWN)
		object = (TiaPlace){use->place.source,
				    tia_outline_owner(use->place.source->outline, use->place.unit)};
	if (object.unit != TIA_NO_UNIT)
		tia_receivers_add(use->search->program, object, use->search->receivers);
	is_likely |= GPOINTER_TO_INT(g_hash_table_lookup(use->search->members, *step->rest));
	g_hash_table_insert(use->search->members, g_strdup(*step->rest),
			    GINT_TO_POINTER(is_likely));
}

/* In the body of a class, `@router.route` changes the member of that name. */
static void use_sibling(const TiaUse *use, const TiaStep *step)
{
	guint flags = use->ref->flags;
	const TiaOutline *outline = use->place.source->outline;
	guint owner = tia_outline_owner(outline, use->place.unit);
	TiaStep sibling = {TIA_STEP_OBJECT, use->place.source, *step->rest,
			   tia_source_member(use->place.source, owner, *step->rest), NULL};
	gboolean calls_method =
		flags & TIA_REF_CALLED && step->rest[1] &&
		tia_object_can_change(use->search, &sibling) &&
		(step->rest[2] || tia_method_can_change(use->search, &sibling, step->rest[1]));
	if (!calls_method && !(flags & TIA_REF_MUTATED) &&
	    !(flags & TIA_REF_ASSIGNED && step->rest[1]))
		return;
	g_autofree char *member =
		g_strconcat(outline->units[owner].shape.name, ".", *step->rest, NULL);
	tia_touch_name(use->search, use->place.source, member);
}

static void inspect_use(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	guint flags = use->ref->flags;
	gboolean rebinds = flags & TIA_REF_ASSIGNED && !*step->rest;
	if (step->kind == TIA_STEP_NAME && rebinds)
		tia_touch_name(use->search, step->source, step->name);
	if (step->kind == TIA_STEP_MODULE && flags & (TIA_REF_ASSIGNED | TIA_REF_MUTATED))
		tia_touch_name(use->search, step->source, step->name ? step->name : "*");
	if (step->kind == TIA_STEP_EXTERNAL && !(flags & TIA_REF_DEFERRED))
		use_external(use, step->name);
	if (step->kind == TIA_STEP_UNKNOWN && flags & TIA_REF_CALLED && follows(use))
		tia_search_unknown_call(use, step);
	if (step->kind == TIA_STEP_UNKNOWN && !step->source && *use->ref->chain != '.')
		use_sibling(use, step);
	if (flags & TIA_REF_FOREIGN)
		g_hash_table_add(use->search->assigned, g_strdup(tia_chain_last(use->ref->chain)));
	if (step->kind == TIA_STEP_UNKNOWN && hands_on_mutator(use, step))
		use->search->mutates = TRUE;
	if (step->kind == TIA_STEP_UNKNOWN || step->kind == TIA_STEP_OBJECT)
		note_changed_member(use, step);
	if (step->kind != TIA_STEP_OBJECT)
		return;
	if (flags & TIA_REF_MUTATED || (flags & TIA_REF_ASSIGNED && !rebinds) ||
	    hands_on_mutator(use, step) ||
	    tia_object_is_made_by(use->search->program, step, tia_lore_changes_when_read))
		tia_touch(use->search, step);
	if (flags & TIA_REF_CALLED)
		call_object(use, step);
	inspect_base(step, data);
}

/* What a new class inherits may have been made by the metaclass, for any ancestor. */
static gboolean makes_classes(const TiaSearch *search, TiaPlace method, guint owner)
{
	return owner != TIA_NO_UNIT &&
	       g_strv_contains(TIA_STRV("__init__", "__new__"),
			       tia_place_unit(method)->shape.name) &&
	       tia_is_metaclass(search->program, (TiaPlace){method.source, owner});
}

static void inspect(TiaSearch *search, TiaPlace place, gboolean in_head)
{
	guint flags = tia_search_usage(place, in_head)->flags;
	if (flags & TIA_USE_UNREADABLE)
		tia_touch_anything(search, "code that cannot be outlined");
	if (flags & TIA_USE_EXECUTES)
		tia_touch_anything(search, "exec");
	search->mutates |= flags & TIA_USE_MUTATES || (!in_head && flags & TIA_USE_LAMBDA_MUTATES);
	search->calls_methods |= (flags & TIA_USE_CALLS_METHOD) != 0;
	guint owner = tia_outline_owner(place.source->outline, place.unit);
	if (flags & TIA_USE_CHANGES_HOLDER ||
	    (flags & TIA_USE_MUTATES && !in_head && makes_classes(search, place, owner)))
		tia_touch_holder(search, place);
	if (search->follow_calls && !in_head && owner != TIA_NO_UNIT)
		tia_receivers_add(search->program, (TiaPlace){place.source, owner},
				  search->receivers);
	tia_search_uses(search, place, in_head, inspect_use);
}

TiaEffects *tia_effects_find(TiaProgram *program, const TiaRules *rules, TiaPlace place,
			     const GArray *ran, gboolean follow_calls)
{
	TiaEffects *effects = g_new0(TiaEffects, 1);
	effects->touched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) receivers = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	g_autoptr(GHashTable) methods =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) members =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) assigned =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	TiaSearch search = {.program = program,
			    .rules = rules,
			    .effects = effects,
			    .follow_calls = follow_calls,
			    .counts_subclasses =
				    follow_calls || tia_program_lists_subclasses(program),
			    .functions = functions,
			    .seen = seen,
			    .receivers = receivers,
			    .methods = methods,
			    .members = members,
			    .assigned = assigned};
	for (guint i = 0; i < ran->len; i++)
		tia_search_add_function(&search, g_array_index(ran, TiaPlace, i));

	inspect(&search, place, TRUE);
	tia_search_noted_methods(&search);
	for (guint i = 0; i < functions->len; i++) {
		inspect(&search, g_array_index(functions, TiaPlace, i), FALSE);
		if (i + 1 == functions->len)
			tia_search_noted_methods(&search);
	}
	tia_touch_suspects(&search, place);
	return effects;
}

void tia_effects_free(TiaEffects *effects)
{
	g_hash_table_unref(effects->touched);
	g_free(effects->unbounded);
	g_free(effects);
}
