/* A changed member selects the tests that use its class and could look that member up. */

#include "plan/analysis.h"

#include "plan/lore.h"
#include "repo/git.h"

#include <string.h>

#define MAX_ANCESTRY 64
/* Each search reads all the libraries. Past so many, a name counts as spelled there. */
#define MAX_SEARCHES 100
#define OPEN (TIA_IS_OPEN | TIA_HAS_FIELDS | TIA_USES_LIBRARY)

typedef struct {
	TiaImpact *impact;
	guint depth;
	TiaMask traits;
	gboolean is_test_case;
} Ancestry;

static void inspect_class(Ancestry *ancestry, TiaPlace class);

static void inspect_base(const TiaStep *step, gpointer data)
{
	Ancestry *ancestry = data;
	const TiaUnit *unit = tia_step_unit(step);
	if (step->kind == TIA_STEP_NAME || step->kind == TIA_STEP_SOURCE)
		return;
	if (unit && unit->shape.kind == TIA_UNIT_CLASS && !*step->rest)
		inspect_class(ancestry, (TiaPlace){step->source, step->unit});
	else if (step->kind == TIA_STEP_EXTERNAL && tia_lore_is_test_case(step->name))
		ancestry->is_test_case = TRUE;
	else if (step->kind == TIA_STEP_EXTERNAL && tia_lore_leaves_methods_alone(step->name))
		ancestry->traits |= TIA_HAS_FIELDS;
	else if (step->kind != TIA_STEP_EXTERNAL || !tia_lore_leaves_members_alone(step->name))
		ancestry->traits |= OPEN;
	if (step->kind == TIA_STEP_EXTERNAL && tia_lore_base_reads_metadata(step->name))
		ancestry->traits |= TIA_READS_METADATA;
}

static void inspect_class(Ancestry *ancestry, TiaPlace class)
{
	const TiaUsage *head = &tia_place_unit(class)->head;
	if (ancestry->depth++ >= MAX_ANCESTRY)
		ancestry->traits |= OPEN;
	for (guint i = 0; ancestry->depth <= MAX_ANCESTRY && i < head->n_refs; i++)
		if (head->refs[i].flags & (TIA_REF_BASE | TIA_REF_OUTERMOST | TIA_REF_CALLED))
			tia_resolve_in_head(ancestry->impact->program, class, head->refs[i].chain,
					    inspect_base, ancestry);
}

TiaMask tia_class_traits(TiaImpact *impact, TiaPlace class)
{
	Ancestry ancestry = {.impact = impact};
	inspect_class(&ancestry, class);
	return ancestry.traits | (ancestry.is_test_case ? OPEN : 0);
}

gboolean tia_is_test_case(TiaImpact *impact, TiaPlace class)
{
	Ancestry ancestry = {.impact = impact};
	inspect_class(&ancestry, class);
	return ancestry.is_test_case;
}

/* unittest documents the prefix. Any other base or decorator may see the method too. */
static gboolean is_test_method(TiaImpact *impact, TiaPlace class, const char *name)
{
	Ancestry ancestry = {.impact = impact};
	if (g_str_has_prefix(name, "test"))
		inspect_class(&ancestry, class);
	return ancestry.is_test_case && !(ancestry.traits & TIA_IS_OPEN);
}

static void find_outsiders(TiaImpact *impact)
{
	impact->outsiders = (TiaOutsiders){g_ptr_array_new(), g_ptr_array_new()};
	for (guint i = 0; i < impact->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(impact->map, i);
		if (fact->kind == TIA_FACT_READ && !g_str_has_suffix(fact->key, ".py"))
			g_ptr_array_add(impact->outsiders.files, (char *)fact->key);
		if (fact->kind == TIA_FACT_PACKAGE && !strchr(fact->key, '.') &&
		    tia_program_is_library(impact->program, fact->key) &&
		    (!tia_lore_serves_pytest(fact->key) ||
		     g_hash_table_contains(impact->libraries, fact->key)))
			g_ptr_array_add(impact->outsiders.packages, (char *)fact->key);
	}
}

static gboolean is_spelled_outside(TiaImpact *impact, const char *name)
{
	gpointer known;
	if (g_hash_table_lookup_extended(impact->spelled, name, NULL, &known))
		return GPOINTER_TO_INT(known);
	if (g_hash_table_size(impact->spelled) == MAX_SEARCHES)
		return TRUE;
	if (!impact->outsiders.packages)
		find_outsiders(impact);
	gboolean is_spelled = impact->world->may_spell(impact->world, &impact->outsiders, name);
	g_hash_table_insert(impact->spelled, g_strdup(name), GINT_TO_POINTER(is_spelled));
	return is_spelled;
}

/* The bits of whatever may look a member up, besides the project's code that spells its name. */
static TiaMask onlookers(TiaImpact *impact, TiaPlace class, const char *name,
			 TiaMemberChange change)
{
	/* A library that called the method ran it. */
	if (change == TIA_MEMBER_SIGNATURE ||
	    (change == TIA_MEMBER_METHOD && is_test_method(impact, class, name)))
		return TIA_LISTS_MEMBERS;
	TiaMask bits = TIA_LISTS_MEMBERS | TIA_IS_OPEN;
	if (change == TIA_MEMBER_ORDER)
		return bits;
	if (change == TIA_MEMBER_VALUE || g_hash_table_contains(impact->abstract, name) ||
	    (*name == '_' && g_str_has_suffix(name, "_")))
		bits |= TIA_HAS_FIELDS;
	if (g_hash_table_contains(impact->declared, name) || is_spelled_outside(impact, name))
		bits |= TIA_USES_LIBRARY | TIA_READS_DATA;
	return bits;
}

/* Members of one class with the same onlookers share a bit. */
static TiaMask holder_bit(TiaImpact *impact, const TiaUnit *class, TiaMask onlookers,
			  const TiaCause *cause)
{
	g_autofree char *key = g_strdup_printf("%p %x", (const void *)class, (guint)onlookers);
	const TiaMask *known = g_hash_table_lookup(impact->class_bits, key);
	if (known)
		return *known;
	TiaMask bit = tia_watches_add_pair(
		impact->watches, onlookers, cause,
		"its class was in use, with code that could look that member up");
	g_hash_table_insert(impact->class_bits, g_steal_pointer(&key), g_memdup2(&bit, sizeof bit));
	return bit;
}

static void mark_namers(TiaImpact *impact, const char *name, TiaMask namer)
{
	TiaMask *known = g_hash_table_lookup(impact->member_bits, name);
	if (!known)
		g_hash_table_insert(impact->member_bits, g_strdup(name),
				    known = g_new0(TiaMask, 1));
	if (*known & namer)
		return;
	*known |= namer;
	TiaMark mark = {namer, NULL};
	const GArray *readers = g_hash_table_lookup(impact->attributes, name);
	for (guint i = 0; readers && i < readers->len; i++)
		tia_mark_reader(impact, &g_array_index(readers, TiaReader, i), name, mark);
	for (guint i = 0; i < impact->computed->len; i++) {
		const TiaReader *reader = &g_array_index(impact->computed, TiaReader, i);
		if (g_pattern_match_simple(reader->pattern, name))
			tia_mark_reader(impact, reader, name, mark);
	}
	tia_mark_relation(impact, TIA_FACT_MENTION, name, mark);
}

/* Whether making the class told a member its name, and that had an effect. */
static gboolean has_busy_descriptors(const TiaImpact *impact, const TiaModule *module,
				     guint class_unit)
{
	guint old = tia_module_old_unit(module, class_unit);
	if (old == TIA_NO_UNIT || !tia_map_unit(impact->map, old)->effects)
		return FALSE;
	g_autoptr(GArray) context =
		tia_map_expand(impact->map, tia_map_unit(impact->map, old)->context);
	for (guint i = 0; i < context->len; i++) {
		TiaDep dep = g_array_index(context, TiaDep, i);
		if (tia_dep_kind(dep) == TIA_DEP_UNIT &&
		    g_str_equal(tia_map_unit(impact->map, tia_dep_index(dep))->shape.name,
				"__set_name__"))
			return TRUE;
	}
	return FALSE;
}

void tia_rule_member(TiaImpact *impact, TiaModule *module, guint class_unit, const char *name,
		     TiaMemberChange change, const TiaCause *cause)
{
	tia_readers_index(impact);
	/* Python itself spells special names, also in a call that fails on its arguments. */
	if (tia_lore_is_protocol(name) &&
	    (change != TIA_MEMBER_SIGNATURE || g_str_has_prefix(name, "__"))) {
		tia_mark_definition(impact, module, class_unit, tia_hit(cause), 0);
		return;
	}
	TiaMask seen_by = onlookers(impact, (TiaPlace){module->source, class_unit}, name, change);
	gboolean is_seen = (module->definitions[class_unit].local & seen_by &
			    (TIA_IS_OPEN | TIA_HAS_FIELDS)) != 0;
	if (is_seen ||
	    (seen_by & TIA_IS_OPEN && has_busy_descriptors(impact, module, class_unit))) {
		cause = tia_module_cause(
			impact, module, class_unit, cause,
			is_seen ? "has a base or decorator that can see that member"
				: "is changed by its descriptors");
		tia_mark_definition(impact, module, class_unit, tia_hit(cause), 0);
		return;
	}
	TiaMask holder = holder_bit(impact, tia_module_unit(module, class_unit), seen_by, cause);
	mark_namers(impact, name, holder << 1);
	const char *class_name = tia_module_unit(module, class_unit)->shape.name;
	g_autofree char *mangled =
		g_strconcat("_", class_name + strspn(class_name, "_"), name, NULL);
	if (g_str_has_prefix(name, "__"))
		mark_namers(impact, mangled, holder << 1);
	tia_mark_definition(impact, module, class_unit, (TiaMark){holder, NULL}, 0);
}

/* `class_unit` is TIA_NO_UNIT for a class that is gone. */
void tia_rule_class(TiaImpact *impact, TiaModule *module, guint class_unit, TiaMark mark)
{
	mark.mask &= TIA_TAINTS & ~(TiaMask)TIA_HOLDS_FUNCTION;
	const TiaOutline *outline = module->source->outline;
	for (guint i = class_unit;
	     (i = tia_outline_next_member(outline, class_unit, i)) != TIA_NO_UNIT;) {
		tia_mark_run(impact, module, i, mark);
		/* The statements of a class's body see its members by their bare names. */
		module->definitions[i].as_member |= mark.mask & TIA_HOLDERS;
		tia_mark_definition(impact, module, i, (TiaMark){0}, 0);
	}
	tia_rule_subclasses(impact, mark);
}

static gboolean needs_no_object(const char *decorator)
{
	return g_strv_contains(TIA_STRV("builtins.classmethod", "builtins.staticmethod"),
			       decorator);
}

static gboolean needs_an_object(TiaImpact *impact, TiaPlace place)
{
	const TiaUnit *member = tia_place_unit(place);
	for (guint i = 0; i < member->head.n_refs; i++)
		if (member->head.refs[i].flags & TIA_REF_DECORATOR &&
		    tia_name_must_be(impact->program, place, member->head.refs[i].chain,
				     needs_no_object))
			return FALSE;
	return member->shape.kind == TIA_UNIT_FUNCTION &&
	       !g_strv_contains(TIA_STRV("__class_getitem__", "__init_subclass__"),
				member->shape.name);
}

/* A library can keep an object from the test that made it, as FastAPI does a middleware. */
void tia_rule_constructor(TiaImpact *impact, TiaModule *module, guint constructor,
			  const TiaCause *cause)
{
	const TiaOutline *outline = module->source->outline;
	guint class_unit = tia_outline_owner(outline, constructor);
	for (guint i = class_unit;
	     (i = tia_outline_next_member(outline, class_unit, i)) != TIA_NO_UNIT;)
		if (needs_an_object(impact, (TiaPlace){module->source, i}))
			tia_mark_run(impact, module, i, tia_hit(cause));
}

void tia_rule_subclasses(TiaImpact *impact, TiaMark mark)
{
	tia_readers_index(impact);
	const GArray *readers = g_hash_table_lookup(impact->attributes, "__subclasses__");
	for (guint i = 0; readers && i < readers->len; i++)
		tia_mark_reader(impact, &g_array_index(readers, TiaReader, i), "its subclasses",
				mark);
}
