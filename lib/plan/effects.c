#include "plan/effects.h"

#include "outline/words.h"
#include "plan/lore.h"
#include "plan/resolve.h"
#include "repo/git.h"

#include <string.h>

#define NOT_EVALUATED (TIA_REF_DEFERRED | TIA_REF_ANNOTATION | TIA_REF_IMPORT)

typedef struct {
	TiaProgram *program;
	const TiaRules *rules;
	TiaEffects *effects;
	gboolean follow_calls;
	gboolean counts_subclasses;
	gboolean mutates;  /* some code changes an object that it did not name */
	GArray *functions; /* TiaPlace: those that run, in the order found */
	GHashTable *seen;  /* their TiaUnit, and that of each base looked at */
} Search;

/* A name, where it is used. */
typedef struct {
	Search *search;
	TiaPlace place;
	const TiaUsage *usage;
	const TiaRef *ref;
	gboolean in_head; /* code at import is held to a stricter standard than functions */
} Use;

static void each_use(Search *search, TiaPlace place, gboolean in_head, TiaStepFunc func)
{
	const TiaUnit *unit = tia_place_unit(place);
	Use use = {search, place, in_head ? &unit->head : &unit->body, NULL, in_head};
	guint owner = in_head ? tia_outline_owner(place.source->outline, place.unit) : TIA_NO_UNIT;
	for (guint i = 0; i < use.usage->n_refs; i++) {
		use.ref = &use.usage->refs[i];
		if (!(use.ref->flags & NOT_EVALUATED))
			tia_resolve(search->program, place.source, owner, use.ref->chain, func,
				    &use);
	}
}

static void unbounded(Search *search, const char *name)
{
	if (!search->effects->unbounded)
		search->effects->unbounded = g_strdup(
			name + (g_str_has_prefix(name, "builtins.") ? strlen("builtins.") : 0));
}

static void add_function(Search *search, TiaPlace place)
{
	if (place.unit != TIA_NO_UNIT && tia_place_unit(place)->shape.kind != TIA_UNIT_STATEMENT &&
	    g_hash_table_add(search->seen, (gpointer)tia_place_unit(place)))
		g_array_append_val(search->functions, place);
}

static gboolean add_touched(Search *search, const TiaSource *source, const char *name)
{
	return g_hash_table_add(search->effects->touched,
				g_strconcat(source->path, ":", name, NULL));
}

static void touch(Search *search, const TiaStep *object);
static gboolean can_change(const Search *search, const TiaStep *object);

/* An object that a statement took from elsewhere is changed there as well. */
static void touch_origin(const TiaStep *step, gpointer data)
{
	const Use *use = data;
	gboolean is_called = (use->ref->flags & TIA_REF_CALLED) != 0;
	gboolean is_alias = !is_called && use->usage->n_refs == 1;
	const TiaUnit *unit = tia_step_unit(step);
	if (step->kind == TIA_STEP_EXTERNAL &&
	    (is_called ? tia_lore_returns_shared(step->name)
		       : is_alias && !g_str_has_prefix(step->name, "builtins.")))
		unbounded(use->search, step->name);
	/* It may be a part of any object that the statement holds or calls a method of. */
	if (unit && (unit->shape.kind == TIA_UNIT_STATEMENT
			     ? can_change(use->search, step)
			     : is_alias && unit->shape.kind != TIA_UNIT_FUNCTION))
		touch(use->search, step);
	if (unit && is_called && unit->shape.kind == TIA_UNIT_FUNCTION) {
		add_function(use->search, (TiaPlace){step->source, step->unit});
		use->search->mutates = TRUE;
	}
}

typedef struct {
	gboolean (*is_wanted)(const char *name);
	gboolean is_found;
} Maker;

static void find_maker(const TiaStep *step, gpointer data)
{
	Maker *maker = data;
	maker->is_found |= step->kind == TIA_STEP_EXTERNAL && maker->is_wanted(step->name);
}

/* Whether the statement that binds an object takes it from a call of that sort. */
static gboolean is_made_by(const Search *search, const TiaStep *object,
			   gboolean (*is_wanted)(const char *name))
{
	const TiaUnit *unit = tia_step_unit(object);
	Maker maker = {is_wanted, FALSE};
	for (guint i = 0; unit && unit->shape.kind == TIA_UNIT_STATEMENT && i < unit->head.n_refs;
	     i++)
		if (unit->head.refs[i].flags & TIA_REF_OUTERMOST &&
		    unit->head.refs[i].flags & TIA_REF_CALLED)
			tia_resolve(search->program, object->source, TIA_NO_UNIT,
				    unit->head.refs[i].chain, find_maker, &maker);
	return maker.is_found;
}

static gboolean can_change(const Search *search, const TiaStep *object)
{
	const TiaUnit *unit = tia_step_unit(object);
	return !(unit && unit->shape.flags & TIA_UNIT_CONSTANT) &&
	       !is_made_by(search, object, tia_lore_makes_immutable);
}

/* After `@main.group()`, main holds what was decorated, with all that is added to that. */
static void touch_decorator(const TiaStep *step, gpointer data)
{
	const Use *use = data;
	if (use->ref->flags & TIA_REF_DECORATOR && tia_step_unit(step) && *step->rest)
		touch(use->search, step);
}

static void touch(Search *search, const TiaStep *object)
{
	const TiaUnit *unit = tia_step_unit(object);
	if (!add_touched(search, object->source, object->name) || !unit)
		return;
	/* What one call has returned together may share its state. */
	g_auto(GStrv) names = g_strsplit(
		unit->head.flags & TIA_USE_UNCONDITIONAL ? unit->shape.name : "", " ", -1);
	for (char **name = names; *name; name++)
		add_touched(search, object->source, *name);
	each_use(search, (TiaPlace){object->source, object->unit}, TRUE,
		 unit->shape.kind == TIA_UNIT_STATEMENT ? touch_origin : touch_decorator);
}

static void use_external(const Use *use, const char *name)
{
	guint flags = use->ref->flags;
	if (flags & TIA_REF_BASE && tia_lore_base_registers(name))
		unbounded(use->search, name);
	if (flags & (TIA_REF_MUTATED | TIA_REF_ASSIGNED) &&
	    (!g_str_has_prefix(name, "builtins.") || strchr(use->ref->chain, '.')))
		unbounded(use->search, name);
	if (!(flags & TIA_REF_CALLED) || tia_name_is_under(name, use->search->rules->pure))
		return;
	if (use->usage->flags & TIA_USE_MUTATES && tia_lore_returns_shared(name))
		unbounded(use->search, name);
	/* A call whose result is dropped is there for what it does to its arguments. */
	use->search->mutates |=
		use->in_head && flags & TIA_REF_DISCARDED && !g_str_has_prefix(name, "pytest.");
	if (tia_lore_is_pure(name) || (!use->in_head && tia_lore_only_reports(name)))
		return;
	const char *last = tia_chain_last(name);
	gboolean constructs = g_ascii_isupper(last[strspn(last, "_")]);
	if (flags & TIA_REF_DISCARDED || tia_word_is_mutator(last) ||
	    (use->in_head && flags & TIA_REF_OUTERMOST && !constructs))
		unbounded(use->search, name);
}

static void add_members(Search *search, const TiaStep *class, const char *const *names)
{
	for (; search->follow_calls && *names; names++)
		add_function(search,
			     (TiaPlace){class->source,
					tia_source_member(class->source, class->unit, *names)});
}

static void inspect_base(const TiaStep *step, gpointer data)
{
	const Use *use = data;
	const TiaUnit *unit = tia_step_unit(step);
	if (!(use->ref->flags & TIA_REF_BASE))
		return;
	if (step->kind == TIA_STEP_EXTERNAL && tia_lore_base_registers(step->name))
		unbounded(use->search, step->name);
	if (unit && unit->shape.kind == TIA_UNIT_STATEMENT && can_change(use->search, step))
		touch(use->search, step);
	if (!unit || unit->shape.kind != TIA_UNIT_CLASS ||
	    !g_hash_table_add(use->search->seen, (gpointer)unit))
		return;
	if (use->search->counts_subclasses)
		g_hash_table_add(use->search->effects->touched, g_strdup(TIA_TOUCHES_SUBCLASSES));
	add_members(use->search, step, TIA_STRV("__init_subclass__"));
	/* A metaclass's constructor takes a class's name, bases and namespace. */
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (g_str_equal(unit->head.refs[i].chain, "type") ||
		    g_str_has_suffix(unit->head.refs[i].chain, "Meta"))
			add_members(use->search, step, TIA_STRV("__new__", "__init__"));
	each_use(use->search, (TiaPlace){step->source, step->unit}, TRUE, inspect_base);
}

static void call_function(const Use *use, TiaPlace function)
{
	if (!use->search->follow_calls || function.unit == TIA_NO_UNIT)
		return;
	add_function(use->search, function);
	/* In `@factory(...)`, what the factory returns runs as well. */
	const TiaOutline *outline = function.source->outline;
	for (guint i = function.unit + 1;
	     use->ref->flags & TIA_REF_RECALLED && i < outline->n_units &&
	     outline->units[i].shape.kind == TIA_UNIT_INNER;
	     i++)
		if (outline->units[i].shape.parent == function.unit)
			add_function(use->search, (TiaPlace){function.source, i});
}

/* Which class the object has is unknown, so this takes the methods of that name in `source`. */
static void call_methods(const Use *use, TiaSource *source, const char *name)
{
	for (guint i = 0; use->search->follow_calls && i < source->outline->n_units; i++) {
		const TiaShape *shape = &source->outline->units[i].shape;
		if (shape->kind == TIA_UNIT_FUNCTION && shape->parent != TIA_NO_UNIT &&
		    g_str_equal(shape->name, name))
			call_function(use, (TiaPlace){source, i});
	}
}

static void call_object(const Use *use, const TiaStep *step)
{
	const TiaUnit *unit = tia_step_unit(step);
	TiaUnitKind kind = unit ? unit->shape.kind : TIA_UNIT_STATEMENT;
	const char *method = *step->rest ? tia_chain_last(use->ref->chain) : NULL;
	guint member = kind == TIA_UNIT_CLASS && method && !step->rest[1]
			       ? tia_source_member(step->source, step->unit, method)
			       : TIA_NO_UNIT;
	if (member != TIA_NO_UNIT)
		call_function(use, (TiaPlace){step->source, member});
	else if (!method && kind == TIA_UNIT_CLASS)
		add_members(use->search, step,
			    TIA_STRV("__new__", "__init__", "__post_init__", "__call__"));
	else if (!method && kind == TIA_UNIT_FUNCTION)
		call_function(use, (TiaPlace){step->source, step->unit});
	else if (method ? !tia_word_is_reader(method) || use->ref->flags & TIA_REF_DECORATOR
			: use->ref->flags & (TIA_REF_DISCARDED | TIA_REF_DECORATOR))
		if (can_change(use->search, step))
			touch(use->search, step);
}

static void inspect_use(const TiaStep *step, gpointer data)
{
	const Use *use = data;
	guint flags = use->ref->flags;
	gboolean rebinds = flags & TIA_REF_ASSIGNED && !*step->rest;
	if (step->kind == TIA_STEP_NAME && rebinds)
		add_touched(use->search, step->source, step->name);
	if (step->kind == TIA_STEP_MODULE && flags & (TIA_REF_ASSIGNED | TIA_REF_MUTATED))
		add_touched(use->search, step->source, step->name ? step->name : "*");
	if (step->kind == TIA_STEP_EXTERNAL)
		use_external(use, step->name);
	if (step->kind == TIA_STEP_UNKNOWN && flags & TIA_REF_CALLED && !step->rest[1])
		call_methods(use, use->place.source, *step->rest);
	if (step->kind != TIA_STEP_OBJECT)
		return;
	if (flags & TIA_REF_MUTATED || (flags & TIA_REF_ASSIGNED && !rebinds))
		touch(use->search, step);
	if (flags & TIA_REF_CALLED)
		call_object(use, step);
	inspect_base(step, data);
}

/* With a mutation of something unnamed, any object that the code had at hand may be the one. */
static void touch_at_hand(const TiaStep *step, gpointer data)
{
	const Use *use = data;
	const TiaUnit *unit = tia_step_unit(step);
	gboolean is_held = use->ref->flags & (TIA_REF_VALUE | TIA_REF_BASE) || *step->rest;
	if (!unit || use->ref->flags & TIA_REF_QUOTED || !can_change(use->search, step) ||
	    is_made_by(use->search, step, tia_lore_makes_context_local))
		return;
	/* What a function has kept is reached through that function. */
	is_held |= (unit->shape.flags & (TIA_UNIT_MEMO | TIA_UNIT_FILLS_SHARED)) != 0;
	if (unit->shape.kind == TIA_UNIT_STATEMENT ? is_held || use->in_head
						   : is_held && use->in_head)
		touch(use->search, step);
}

static void inspect(Search *search, TiaPlace place, gboolean in_head)
{
	const TiaUnit *unit = tia_place_unit(place);
	guint flags = in_head ? unit->head.flags : unit->body.flags;
	if (flags & TIA_USE_UNREADABLE)
		unbounded(search, "code that cannot be outlined");
	search->mutates |= (flags & TIA_USE_MUTATES) != 0;
	each_use(search, place, in_head, inspect_use);
}

TiaEffects *tia_effects_find(TiaProgram *program, const TiaRules *rules, TiaPlace place,
			     const GArray *ran, gboolean follow_calls)
{
	TiaEffects *effects = g_new0(TiaEffects, 1);
	effects->touched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	Search search = {program,
			 rules,
			 effects,
			 follow_calls,
			 follow_calls || tia_program_lists_subclasses(program),
			 FALSE,
			 functions,
			 seen};
	for (guint i = 0; i < ran->len; i++)
		add_function(&search, g_array_index(ran, TiaPlace, i));

	inspect(&search, place, TRUE);
	for (guint i = 0; i < functions->len; i++)
		inspect(&search, g_array_index(functions, TiaPlace, i), FALSE);
	if (!search.mutates)
		return effects;
	each_use(&search, place, TRUE, touch_at_hand);
	for (guint i = 0; i < functions->len; i++)
		each_use(&search, g_array_index(functions, TiaPlace, i), FALSE, touch_at_hand);
	return effects;
}

void tia_effects_free(TiaEffects *effects)
{
	g_hash_table_unref(effects->touched);
	g_free(effects->unbounded);
	g_free(effects);
}

static TiaPlace place_of(TiaProgram *program, const TiaMap *map, guint unit)
{
	const TiaFile *file = tia_map_file(map, tia_map_unit(map, unit)->file);
	return (TiaPlace){tia_program_source(program, file->path), unit - file->first_unit};
}

static TiaSetId store(TiaMap *map, const TiaEffects *effects)
{
	g_autoptr(GArray) deps = g_array_new(FALSE, FALSE, sizeof(TiaDep));
	GHashTableIter each;
	g_hash_table_iter_init(&each, effects->touched);
	for (gpointer key; g_hash_table_iter_next(&each, &key, NULL);) {
		TiaDep dep = tia_map_add_fact(map, TIA_FACT_TOUCHES, key, 0);
		g_array_append_val(deps, dep);
	}
	if (effects->unbounded) {
		TiaDep dep = tia_map_add_fact(map, TIA_FACT_UNBOUNDED, effects->unbounded, 0);
		g_array_append_val(deps, dep);
	}
	return tia_map_add_set(map, deps);
}

void tia_effects_annotate(TiaMap *map, TiaWorld *world, const TiaRules *rules)
{
	g_autoptr(TiaProgram) program = tia_program_new(map, world);
	g_autoptr(GArray) ran = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	for (guint i = 0; i < map->units->len; i++) {
		TiaMapUnit *unit = tia_map_unit(map, i);
		if (unit->shape.kind == TIA_UNIT_INNER || unit->shape.kind == TIA_UNIT_IMPORT ||
		    unit->shape.flags & TIA_UNIT_MAIN_ONLY)
			continue;
		g_autoptr(GArray) context = tia_map_expand(map, unit->context);
		g_array_set_size(ran, 0);
		for (guint j = 0; j < context->len; j++) {
			TiaDep dep = g_array_index(context, TiaDep, j);
			if (tia_dep_kind(dep) != TIA_DEP_UNIT)
				continue;
			TiaPlace place = place_of(program, map, tia_dep_index(dep));
			g_array_append_val(ran, place);
		}
		g_autoptr(TiaEffects) effects =
			tia_effects_find(program, rules, place_of(program, map, i), ran, FALSE);
		unit->effects = store(map, effects);
	}
}
