/* Whatever is given a function may be a cache, unless its code or its exact name shows otherwise.
 */

#include "select/keepers.h"

#include "base/strings.h"
#include "select/libraries.h"
#include "select/names.h"
#include "select/resolve.h"
#include "select/stars.h"

#include <string.h>

typedef struct {
	TiaProgram *program;
	const char *const *pure;
	GHashTable *verdicts; /* unit and Use -> whether it may keep; FALSE while that is open */
	GHashTable *kept;     /* TiaUnit */
} Search;

/* What is given the function, when a name stands for the way to it. */
typedef struct {
	const char *method; /* that is called on the name's value or result, or NULL */
	gboolean is_result; /* if the name is called, it is what that returns */
} Use;

/* Whether calling one name may make a cache. */
typedef struct {
	Search *search;
	const TiaRef *ref;
	TiaPlace class; /* in whose body the name stands; its unit can be TIA_NO_UNIT */
	Use use;
	gboolean may_keep;
} Question;

static gboolean may_keep(Search *search, TiaPlace place, gboolean in_head, const TiaRef *ref,
			 Use use);

static void find_cache(const TiaStep *step, gpointer is_found)
{
	*(gboolean *)is_found |=
		step->kind == TIA_STEP_EXTERNAL && tia_name_hints_at_a_cache(step->name);
}

/* A function that returns a cache, or a wrapper that is one. */
static gboolean function_keeps(Search *search, TiaPlace function)
{
	const TiaOutline *outline = function.source->outline;
	gboolean keeps = FALSE;
	for (guint i = function.unit;
	     !keeps && i < outline->n_units &&
	     (i == function.unit || (outline->units[i].shape.kind == TIA_UNIT_INNER &&
				     outline->units[i].shape.parent >= function.unit));
	     i++) {
		const TiaUsage *body = &outline->units[i].body;
		keeps = (body->flags & (TIA_USE_KEEPS_RESULT | TIA_USE_UNREADABLE)) != 0;
		/* A wrapper, which calls the function itself, hands on only its arguments. */
		gboolean is_wrapper = (body->flags & TIA_USE_CALLS_CLOSURE) != 0;
		for (guint j = 0; !keeps && j < body->n_refs; j++)
			if (body->refs[j].flags & TIA_REF_TAKES && !is_wrapper)
				keeps = may_keep(search, (TiaPlace){function.source, i}, FALSE,
						 &body->refs[j], (Use){0});
			else if (!(body->refs[j].flags & (TIA_REF_QUOTED | TIA_REF_ANNOTATION)))
				tia_resolve(search->program, function.source, TIA_NO_UNIT,
					    body->refs[j].chain, find_cache, &keeps);
	}
	return keeps;
}

/* Of the names in its body, any may be what a function returns. */
static gboolean result_keeps(Search *search, TiaPlace function, Use use)
{
	const TiaUsage *body = &tia_place_unit(function)->body;
	guint unreturned = TIA_REF_QUOTED | TIA_REF_ANNOTATION | TIA_REF_DISCARDED |
			   TIA_REF_IMPORT | TIA_REF_DECORATOR;
	for (guint i = 0; i < body->n_refs; i++)
		if (!(body->refs[i].flags & unreturned) && *body->refs[i].chain != '.' &&
		    may_keep(search, function, FALSE, &body->refs[i], use))
			return TRUE;
	return FALSE;
}

static gboolean head_keeps(Search *search, TiaPlace place, guint flags, Use use)
{
	const TiaUsage *head = &tia_place_unit(place)->head;
	for (guint i = 0; i < head->n_refs; i++)
		if (head->refs[i].flags & flags &&
		    !(head->refs[i].flags & (TIA_REF_QUOTED | TIA_REF_ANNOTATION)) &&
		    may_keep(search, place, TRUE, &head->refs[i], use))
			return TRUE;
	return FALSE;
}

/* A descriptor that stores anything can hide itself behind the value. */
static gboolean class_keeps(Search *search, TiaPlace class, const char *method)
{
	for (const char *const *name = method ? TIA_STRV(method)
					      : TIA_STRV("__call__", "__get__", "__init__");
	     *name; name++) {
		TiaPlace member = tia_place_member(class, *name);
		if (member.unit != TIA_NO_UNIT &&
		    (function_keeps(search, member) ||
		     (g_str_equal(*name, "__get__") &&
		      tia_place_unit(member)->body.flags & TIA_USE_MUTATES)))
			return TRUE;
	}
	return head_keeps(search, class, TIA_REF_BASE, (Use){method, FALSE});
}

static gboolean statement_keeps(Search *search, TiaPlace statement, const char *method)
{
	const TiaUsage *head = &tia_place_unit(statement)->head;
	/* What is passed counts as in `remember = partial(lru_cache, maxsize=None)`. */
	gboolean keeps =
		head_keeps(search, statement, TIA_REF_OUTERMOST | (method ? 0 : TIA_REF_PASSED),
			   (Use){method, TRUE});
	for (guint i = 0; !keeps && !method && i < head->n_refs; i++)
		if (!(head->refs[i].flags & (TIA_REF_QUOTED | TIA_REF_ANNOTATION)))
			tia_resolve_in_head(search->program, statement, head->refs[i].chain,
					    find_cache, &keeps);
	return keeps;
}

static gboolean is_decorated(const TiaUnit *unit)
{
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (unit->head.refs[i].flags & TIA_REF_DECORATOR)
			return TRUE;
	return FALSE;
}

static gboolean object_keeps(Search *search, TiaPlace object, Use use)
{
	const TiaUnit *unit = tia_place_unit(object);
	const char *method = use.method;
	g_autofree char *key = g_strdup_printf("%p %d %s", (const void *)unit, use.is_result,
					       method ? method : "");
	gpointer known;
	if (g_hash_table_lookup_extended(search->verdicts, key, NULL, &known))
		return GPOINTER_TO_INT(known);
	g_hash_table_insert(search->verdicts, g_strdup(key), GINT_TO_POINTER(FALSE));
	gboolean keeps;
	if (unit->shape.kind == TIA_UNIT_CLASS)
		keeps = class_keeps(search, object, method);
	else if (unit->shape.kind == TIA_UNIT_FUNCTION)
		/* The command() of `@main.command()` belongs to what decorates main. */
		keeps = method && is_decorated(unit)
				? head_keeps(search, object, TIA_REF_DECORATOR,
					     (Use){method, FALSE})
				: function_keeps(search, object) ||
					  (use.is_result && result_keeps(search, object, use));
	else
		keeps = statement_keeps(search, object, method);
	g_hash_table_insert(search->verdicts, g_steal_pointer(&key), GINT_TO_POINTER(keeps));
	return keeps;
}

static gboolean library_keeps(const Question *question, const char *name)
{
	g_autofree char *whole =
		g_strconcat(name, question->use.method ? "." : "", question->use.method, NULL);
	gboolean is_unknown =
		question->ref->flags & TIA_REF_RECALLED && tia_name_may_return_callee(whole);
	return (is_unknown || !tia_library_passes_calls_on(whole)) &&
	       (tia_name_hints_at_a_cache(whole) ||
		!tia_name_is_under(name, question->search->pure));
}

static gboolean is_bound_by_star(const Search *search, const TiaStep *step)
{
	const GArray *stars = tia_stars_providers(search->program, step->source, step->name);
	for (guint i = 0; stars && i < stars->len; i++) {
		const TiaStar *star = &g_array_index(stars, TiaStar, i);
		if (star->module && !star->missing && tia_source_bindings(star->module, step->name))
			return TRUE;
	}
	return FALSE;
}

static void answer(const TiaStep *step, gpointer data)
{
	Question *question = data;
	if (question->may_keep || step->kind == TIA_STEP_NAME || step->kind == TIA_STEP_SOURCE)
		return;
	/* What a star import brings has a step of its own. */
	if (step->kind == TIA_STEP_OBJECT && step->unit == TIA_NO_UNIT &&
	    is_bound_by_star(question->search, step))
		return;
	const TiaRef *ref = question->ref;
	const char *last = *step->rest ? step->rest[g_strv_length(step->rest) - 1] : NULL;
	gboolean is_result = ref->flags & TIA_REF_RECALLED ||
			     (question->use.is_result && ref->flags & TIA_REF_CALLED);
	if (step->kind == TIA_STEP_EXTERNAL)
		question->may_keep = library_keeps(question, step->name);
	else if (tia_step_unit(step))
		question->may_keep =
			object_keeps(question->search, (TiaPlace){step->source, step->unit},
				     (Use){last ? last : question->use.method, is_result});
	else if (step->kind == TIA_STEP_UNKNOWN && !step->source && *ref->chain != '.')
		question->may_keep = object_keeps(
			question->search, tia_place_member(question->class, *step->rest),
			(Use){step->rest[1] ? last : question->use.method, is_result});
	else
		/* Methods of unknown objects take all sorts of things. */
		question->may_keep =
			*ref->chain != '.' || ref->flags & (TIA_REF_DECORATOR | TIA_REF_RECALLED);
}

static gboolean may_keep(Search *search, TiaPlace place, gboolean in_head, const TiaRef *ref,
			 Use use)
{
	guint owner = in_head ? tia_outline_owner(place.source->outline, place.unit) : TIA_NO_UNIT;
	Question question = {search, ref, {place.source, owner}, use, FALSE};
	tia_resolve(search->program, place.source, owner, ref->chain, answer, &question);
	return question.may_keep || tia_program_budget(search->program)->shortage;
}

typedef struct {
	TiaPlace class;	      /* around the code that passes them */
	GPtrArray *functions; /* TiaUnit */
} Passed;

static gboolean is_accessor(const char *decorator, const char *name)
{
	return g_str_equal(decorator, "property") ||
	       (g_str_has_prefix(decorator, name) &&
		g_str_equal(decorator + strlen(name), ".setter"));
}

/* To name one gives its value, and no function. */
static gboolean is_property(const TiaUnit *unit)
{
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (unit->head.refs[i].flags & TIA_REF_DECORATOR &&
		    is_accessor(unit->head.refs[i].chain, unit->shape.name))
			return TRUE;
	return FALSE;
}

static void add_passed(const TiaStep *step, gpointer data)
{
	const Passed *passed = data;
	const TiaUnit *unit = tia_step_unit(step);
	TiaPlace class = unit ? (TiaPlace){step->source, step->unit} : passed->class;
	if ((unit || step->kind == TIA_STEP_UNKNOWN) && *step->rest) {
		TiaPlace member = tia_place_member(class, *step->rest);
		unit = member.unit == TIA_NO_UNIT || step->rest[1] ? NULL : tia_place_unit(member);
	}
	if (unit && unit->shape.kind == TIA_UNIT_FUNCTION && !is_property(unit))
		g_ptr_array_add(passed->functions, (gpointer)unit);
}

/* Where `taker` is 0, the outline does not say which call is given the function, and each counts.
 */
static gboolean is_taken(Search *search, TiaPlace place, gboolean in_head, guint taker,
			 guint as_decorator)
{
	const TiaUsage *usage =
		in_head ? &tia_place_unit(place)->head : &tia_place_unit(place)->body;
	if (taker)
		return may_keep(search, place, in_head, &usage->refs[taker - 1], (Use){0});
	for (guint i = 0; i < usage->n_refs; i++) {
		const TiaRef *ref = &usage->refs[i];
		if (ref->flags & TIA_REF_TAKES &&
		    (ref->flags & TIA_REF_DECORATOR) == as_decorator &&
		    may_keep(search, place, in_head, ref, (Use){0}))
			return TRUE;
	}
	return FALSE;
}

static void search_arguments(Search *search, TiaPlace place, gboolean in_head)
{
	const TiaOutline *outline = place.source->outline;
	const TiaUsage *usage =
		in_head ? &tia_place_unit(place)->head : &tia_place_unit(place)->body;
	for (guint i = 0; i < usage->n_refs; i++) {
		const TiaRef *ref = &usage->refs[i];
		if (!(ref->flags & TIA_REF_PASSED))
			continue;
		g_autoptr(GPtrArray) functions = g_ptr_array_new();
		Passed passed = {{place.source, tia_outline_owner(outline, place.unit)}, functions};
		tia_resolve(search->program, place.source,
			    in_head ? passed.class.unit : TIA_NO_UNIT, ref->chain, add_passed,
			    &passed);
		if (functions->len && is_taken(search, place, in_head, ref->taker, 0))
			for (guint j = 0; j < functions->len; j++)
				g_hash_table_insert(search->kept, functions->pdata[j],
						    GINT_TO_POINTER(TIA_KEPT_ELSEWHERE));
	}
}

/* The decorators of an inner function are among the names of the function around it. */
static void search_decorators(Search *search, TiaPlace place)
{
	const TiaUnit *unit = tia_place_unit(place);
	if (unit->shape.kind == TIA_UNIT_FUNCTION
		    ? is_taken(search, place, TRUE, 0, TIA_REF_DECORATOR)
		    : unit->head.flags & TIA_USE_WRAPPED &&
			      is_taken(search, (TiaPlace){place.source, unit->shape.parent}, FALSE,
				       0, TIA_REF_DECORATOR))
		g_hash_table_insert(search->kept, (gpointer)unit,
				    GINT_TO_POINTER(g_hash_table_contains(search->kept, unit)
							    ? TIA_KEPT_ELSEWHERE
							    : TIA_KEPT_BY_DECORATOR));
}

static void add_cached_names(GHashTable *names, const TiaUsage *usage)
{
	for (guint i = 0; i < usage->n_refs; i++)
		if (usage->refs[i].flags & TIA_REF_CACHED)
			g_hash_table_add(names, (char *)tia_chain_last(usage->refs[i].chain));
}

GHashTable *tia_keepers_find(TiaInputs *inputs, const TiaSettings *settings,
			     const char *const *pure, const GPtrArray *paths)
{
	g_autoptr(TiaMap) nothing = tia_map_new();
	g_autoptr(TiaProgram) program = tia_program_new(nothing, inputs, settings);
	g_autoptr(GHashTable) verdicts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Search search = {program, pure, verdicts, g_hash_table_new(NULL, NULL)};
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	inputs->expect(inputs, paths);
	for (guint i = 0; i < paths->len; i++) {
		TiaPlace place = {tia_program_source(program, paths->pdata[i]), 0};
		for (; place.unit < place.source->outline->n_units; place.unit++) {
			search_decorators(&search, place);
			search_arguments(&search, place, TRUE);
			search_arguments(&search, place, FALSE);
			add_cached_names(names, &tia_place_unit(place)->head);
			add_cached_names(names, &tia_place_unit(place)->body);
		}
	}
	/* What was not searched may have been given any function. */
	gboolean is_cut_short = tia_program_budget(program)->shortage != NULL;
	for (guint i = 0; i < paths->len; i++) {
		const TiaOutline *outline = tia_program_source(program, paths->pdata[i])->outline;
		for (guint unit = 0; unit < outline->n_units; unit++)
			if (outline->units[unit].shape.kind == TIA_UNIT_FUNCTION &&
			    (is_cut_short ||
			     g_hash_table_contains(names, outline->units[unit].shape.name)))
				g_hash_table_insert(search.kept, &outline->units[unit],
						    GINT_TO_POINTER(TIA_KEPT_ELSEWHERE));
	}
	return search.kept;
}
