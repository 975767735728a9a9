#include "plan/effects.h"

#include "outline/words.h"
#include "plan/lore.h"
#include "plan/receivers.h"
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
	gboolean mutates;    /* some code changes an object that it did not name */
	GArray *functions;   /* TiaPlace: those that run, in the order found */
	GHashTable *seen;    /* their TiaUnit, and that of each base looked at */
	GArray *receivers;   /* TiaPlace: the classes that the objects at hand may have */
	GHashTable *methods; /* name of one called on such an object -> TiaRefFlags */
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

static TiaPlace member_of(TiaPlace class, const char *name)
{
	return (TiaPlace){class.source, tia_source_member(class.source, class.unit, name)};
}

static void call_function(Search *search, TiaPlace function, guint flags)
{
	if (function.unit == TIA_NO_UNIT)
		return;
	add_function(search, function);
	/* In `@factory(...)`, what the factory returns runs as well. */
	const TiaOutline *outline = function.source->outline;
	for (guint i = function.unit + 1; flags & TIA_REF_RECALLED && i < outline->n_units &&
					  outline->units[i].shape.kind == TIA_UNIT_INNER;
	     i++)
		if (outline->units[i].shape.parent == function.unit)
			add_function(search, (TiaPlace){function.source, i});
}

static void call_inherited(Search *search, TiaPlace class, const char *name, guint flags)
{
	g_autoptr(GArray) lineage = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	tia_lineage_add(search->program, class, lineage);
	for (guint i = 0; i < lineage->len; i++)
		call_function(search, member_of(g_array_index(lineage, TiaPlace, i), name), flags);
}

static void add_members(Search *search, TiaPlace class, const char *const *names)
{
	for (; search->follow_calls && *names; names++)
		call_inherited(search, class, *names, 0);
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
	TiaPlace base = {step->source, step->unit};
	add_members(use->search, base, TIA_STRV("__init_subclass__"));
	/* A metaclass's constructor takes a class's name, bases and namespace. */
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (g_str_equal(unit->head.refs[i].chain, "type") ||
		    g_str_has_suffix(unit->head.refs[i].chain, "Meta"))
			add_members(use->search, base, TIA_STRV("__new__", "__init__"));
	each_use(use->search, base, TRUE, inspect_base);
}

static void note_method(Search *search, const char *name, guint flags)
{
	flags |= GPOINTER_TO_UINT(g_hash_table_lookup(search->methods, name));
	g_hash_table_insert(search->methods, g_strdup(name), GUINT_TO_POINTER(flags));
}

static void call_noted_methods(Search *search)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, search->methods);
	for (gpointer name, flags; g_hash_table_iter_next(&each, &name, &flags);)
		for (guint i = 0; i < search->receivers->len; i++)
			call_function(
				search,
				member_of(g_array_index(search->receivers, TiaPlace, i), name),
				GPOINTER_TO_UINT(flags));
}

/* The object's class is unknown: it may be one of those at hand, or any in the caller's file. */
static void call_unknown(const Use *use, const TiaStep *step)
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
	const Use *use = data;
	const TiaUnit *unit = tia_step_unit(step);
	if (unit && *step->rest)
		note_method(use->search, tia_chain_last(use->ref->chain), TIA_REF_RECALLED);
	else if (unit && unit->shape.kind == TIA_UNIT_FUNCTION)
		call_function(use->search, (TiaPlace){step->source, step->unit}, TIA_REF_RECALLED);
}

static void follow_call(const Use *use, const TiaStep *step, const char *method)
{
	Search *search = use->search;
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
		add_members(search, object, TIA_STRV("__new__", "__init__", "__post_init__"));
		if (flags & TIA_REF_RECALLED)
			call_inherited(search, object, "__call__", flags);
	} else {
		note_method(search, "__call__", flags);
		each_use(search, object, TRUE, call_origin);
	}
}

static void call_object(const Use *use, const TiaStep *step)
{
	const TiaUnit *unit = tia_step_unit(step);
	TiaUnitKind kind = unit ? unit->shape.kind : TIA_UNIT_STATEMENT;
	const char *method = *step->rest ? tia_chain_last(use->ref->chain) : NULL;
	if (unit && use->search->follow_calls)
		follow_call(use, step, method);
	gboolean is_known_code =
		method ? kind == TIA_UNIT_CLASS && !step->rest[1] &&
				 tia_source_member(step->source, step->unit, method) != TIA_NO_UNIT
		       : kind == TIA_UNIT_CLASS || kind == TIA_UNIT_FUNCTION;
	gboolean may_change =
		method ? !tia_word_is_reader(method) : (use->ref->flags & TIA_REF_DISCARDED) != 0;
	if (!is_known_code && (may_change || use->ref->flags & TIA_REF_DECORATOR) &&
	    can_change(use->search, step))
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
	if (step->kind == TIA_STEP_UNKNOWN && flags & TIA_REF_CALLED && use->search->follow_calls)
		call_unknown(use, step);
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
	guint owner = tia_outline_owner(place.source->outline, place.unit);
	if (search->follow_calls && !in_head && owner != TIA_NO_UNIT)
		tia_receivers_add(search->program, (TiaPlace){place.source, owner},
				  search->receivers);
	each_use(search, place, in_head, inspect_use);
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
	Search search = {program,
			 rules,
			 effects,
			 follow_calls,
			 follow_calls || tia_program_lists_subclasses(program),
			 FALSE,
			 functions,
			 seen,
			 receivers,
			 methods};
	for (guint i = 0; i < ran->len; i++)
		add_function(&search, g_array_index(ran, TiaPlace, i));

	inspect(&search, place, TRUE);
	call_noted_methods(&search);
	for (guint i = 0; i < functions->len; i++) {
		inspect(&search, g_array_index(functions, TiaPlace, i), FALSE);
		if (i + 1 == functions->len)
			call_noted_methods(&search);
	}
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
