#include "plan/search.h"

#include "outline/words.h"
#include "plan/lore.h"
#include "plan/receivers.h"
#include "repo/git.h"

#include <string.h>

#define KEEPS (TIA_UNIT_MEMO | TIA_UNIT_FILLS_SHARED)

static void unbounded(TiaSearch *search, const char *name)
{
	if (!search->effects->unbounded)
		search->effects->unbounded = g_strdup(
			name + (g_str_has_prefix(name, "builtins.") ? strlen("builtins.") : 0));
}

static void add_touched(TiaSearch *search, const TiaSource *source, const char *name)
{
	if (g_str_equal(name, "__dict__"))
		name = "*";
	g_hash_table_add(search->effects->touched, g_strconcat(source->path, ":", name, NULL));
}

static void touch(TiaSearch *search, const TiaStep *object);
static gboolean can_change(const TiaSearch *search, const TiaStep *object);

/* Touches the global that is a unit, or that is the class around it. */
static void touch_holder(TiaSearch *search, TiaPlace place)
{
	for (guint outer = place.unit; outer != TIA_NO_UNIT;
	     outer = place.source->outline->units[outer].shape.parent)
		if (place.source->outline->units[outer].shape.kind != TIA_UNIT_STATEMENT)
			place.unit = outer;
	add_touched(search, place.source, tia_place_unit(place)->shape.name);
}

/* A class can give every caller the one object that it keeps. */
static void touch_keeper(TiaSearch *search, const TiaStep *class)
{
	g_autoptr(GArray) lineage = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	tia_lineage_add(search->program, (TiaPlace){class->source, class->unit}, lineage);
	const char *const *names =
		*class->rest ? TIA_STRV(*class->rest) : TIA_STRV("__new__", "__call__");
	for (; *names; names++)
		for (guint i = 0; i < lineage->len; i++) {
			TiaPlace maker =
				tia_place_member(g_array_index(lineage, TiaPlace, i), *names);
			if (maker.unit != TIA_NO_UNIT && tia_place_unit(maker)->shape.flags & KEEPS)
				touch(search, class);
		}
}

/* An object that a statement took from elsewhere is changed there as well. */
static void touch_origin(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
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
	/* The variable of a loop stands for each class and function in turn. */
	if (unit && unit->shape.kind != TIA_UNIT_STATEMENT && !is_called && !*step->rest &&
	    use->usage->flags & TIA_USE_LOOPS)
		touch(use->search, step);
	if (unit && is_called && unit->shape.kind == TIA_UNIT_CLASS)
		touch_keeper(use->search, step);
	if (unit && is_called && unit->shape.kind == TIA_UNIT_FUNCTION) {
		tia_search_add_function(use->search, (TiaPlace){step->source, step->unit});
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
static gboolean is_made_by(const TiaSearch *search, const TiaStep *object,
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

static gboolean can_change(const TiaSearch *search, const TiaStep *object)
{
	const TiaUnit *unit = tia_step_unit(object);
	return !(unit && unit->shape.flags & TIA_UNIT_CONSTANT) &&
	       !is_made_by(search, object, tia_lore_makes_immutable);
}

/* After `@main.group()`, main holds what was decorated, with all that is added to that. */
static void touch_decorator(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	if (use->ref->flags & TIA_REF_DECORATOR && tia_step_unit(step) && *step->rest)
		touch(use->search, step);
}

static void touch(TiaSearch *search, const TiaStep *object)
{
	const TiaUnit *unit = tia_step_unit(object);
	add_touched(search, object->source, object->name);
	if (!unit || !g_hash_table_add(search->seen, (gpointer)&unit->head))
		return;
	/* What one call has returned together may share its state. */
	g_auto(GStrv) names = g_strsplit(
		unit->head.flags & TIA_USE_UNCONDITIONAL ? unit->shape.name : "", " ", -1);
	for (char **name = names; *name; name++)
		add_touched(search, object->source, *name);
	tia_search_uses(search, (TiaPlace){object->source, object->unit}, TRUE,
			unit->shape.kind == TIA_UNIT_STATEMENT ? touch_origin : touch_decorator);
}

static void use_external(const TiaUse *use, const char *name)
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

static void inspect_base(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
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
	tia_search_add_members(use->search, base, TIA_STRV("__init_subclass__"));
	/* A metaclass's constructor takes a class's name, bases and namespace. */
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (g_str_equal(unit->head.refs[i].chain, "type") ||
		    g_str_has_suffix(unit->head.refs[i].chain, "Meta"))
			tia_search_add_members(use->search, base, TIA_STRV("__new__", "__init__"));
	tia_search_uses(use->search, base, TRUE, inspect_base);
}

static void call_object(const TiaUse *use, const TiaStep *step)
{
	const TiaUnit *unit = tia_step_unit(step);
	TiaUnitKind kind = unit ? unit->shape.kind : TIA_UNIT_STATEMENT;
	const char *method = *step->rest ? tia_chain_last(use->ref->chain) : NULL;
	if (unit && use->search->follow_calls)
		tia_search_call(use, step, method);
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

static void note_changed_member(const TiaUse *use, const TiaStep *step)
{
	if (!*step->rest ||
	    !tia_use_changes_object(step->rest[1] ? strrchr(use->ref->chain, '.') : "",
				    use->ref->flags))
		return;
	TiaPlace object = {step->source, step->unit};
	if (step->kind == TIA_STEP_UNKNOWN)
		object = (TiaPlace){use->place.source,
				    tia_outline_owner(use->place.source->outline, use->place.unit)};
	if (object.unit != TIA_NO_UNIT)
		tia_receivers_add(use->search->program, object, use->search->receivers);
	g_hash_table_add(use->search->members, g_strdup(*step->rest));
}

/* A container in the body of a class is shared by all of its objects. */
static void touch_shared_members(TiaSearch *search)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, search->members);
	for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);)
		for (guint i = 0; i < search->receivers->len; i++) {
			TiaPlace member = tia_place_member(
				g_array_index(search->receivers, TiaPlace, i), name);
			if (member.unit != TIA_NO_UNIT &&
			    tia_place_unit(member)->head.flags & TIA_USE_MAKES_OBJECT)
				touch_holder(search, member);
		}
}

static void inspect_use(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	guint flags = use->ref->flags;
	gboolean rebinds = flags & TIA_REF_ASSIGNED && !*step->rest;
	if (step->kind == TIA_STEP_NAME && rebinds)
		add_touched(use->search, step->source, step->name);
	if (step->kind == TIA_STEP_MODULE && flags & (TIA_REF_ASSIGNED | TIA_REF_MUTATED))
		add_touched(use->search, step->source, step->name ? step->name : "*");
	if (step->kind == TIA_STEP_EXTERNAL)
		use_external(use, step->name);
	if (step->kind == TIA_STEP_UNKNOWN && flags & TIA_REF_CALLED && use->search->follow_calls)
		tia_search_unknown_call(use, step);
	if (step->kind == TIA_STEP_UNKNOWN || step->kind == TIA_STEP_OBJECT)
		note_changed_member(use, step);
	if (step->kind != TIA_STEP_OBJECT)
		return;
	if (flags & TIA_REF_MUTATED || (flags & TIA_REF_ASSIGNED && !rebinds) ||
	    is_made_by(use->search, step, tia_lore_changes_when_read))
		touch(use->search, step);
	if (flags & TIA_REF_CALLED)
		call_object(use, step);
	inspect_base(step, data);
}

/* With a mutation of something unnamed, any object that the code had at hand may be the one. */
static void touch_at_hand(const TiaStep *step, gpointer data)
{
	const TiaUse *use = data;
	const TiaUnit *unit = tia_step_unit(step);
	gboolean is_held = use->ref->flags & (TIA_REF_VALUE | TIA_REF_BASE) || *step->rest;
	if (!unit || use->ref->flags & TIA_REF_QUOTED || !can_change(use->search, step) ||
	    is_made_by(use->search, step, tia_lore_makes_context_local))
		return;
	/* What a function has kept is reached through that function. */
	is_held |= (unit->shape.flags & KEEPS) != 0;
	if (unit->shape.kind == TIA_UNIT_STATEMENT ? is_held || use->in_head
						   : is_held && use->in_head)
		touch(use->search, step);
}

static void inspect(TiaSearch *search, TiaPlace place, gboolean in_head)
{
	const TiaUnit *unit = tia_place_unit(place);
	guint flags = in_head ? unit->head.flags : unit->body.flags;
	if (flags & TIA_USE_UNREADABLE)
		unbounded(search, "code that cannot be outlined");
	search->mutates |= (flags & TIA_USE_MUTATES) != 0;
	if (flags & TIA_USE_CHANGES_DEFAULT)
		touch_holder(search, place);
	guint owner = tia_outline_owner(place.source->outline, place.unit);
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
	TiaSearch search = {program,
			    rules,
			    effects,
			    follow_calls,
			    follow_calls || tia_program_lists_subclasses(program),
			    FALSE,
			    functions,
			    seen,
			    receivers,
			    methods,
			    members};
	for (guint i = 0; i < ran->len; i++)
		tia_search_add_function(&search, g_array_index(ran, TiaPlace, i));

	inspect(&search, place, TRUE);
	tia_search_noted_methods(&search);
	for (guint i = 0; i < functions->len; i++) {
		inspect(&search, g_array_index(functions, TiaPlace, i), FALSE);
		if (i + 1 == functions->len)
			tia_search_noted_methods(&search);
	}
	touch_shared_members(&search);
	if (!search.mutates)
		return effects;
	tia_search_uses(&search, place, TRUE, touch_at_hand);
	for (guint i = 0; i < functions->len; i++)
		tia_search_uses(&search, g_array_index(functions, TiaPlace, i), FALSE,
				touch_at_hand);
	return effects;
}

void tia_effects_free(TiaEffects *effects)
{
	g_hash_table_unref(effects->touched);
	g_free(effects->unbounded);
	g_free(effects);
}
