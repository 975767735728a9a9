/* A changed member selects the tests that use its class and could look that member up. */

#include "plan/analysis.h"

#include "plan/lore.h"

#include <string.h>

#define MAX_ANCESTRY 64

typedef struct {
	TiaImpact *impact;
	guint depth;
	gboolean is_plain;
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
	else if (step->kind != TIA_STEP_EXTERNAL || !tia_lore_leaves_members_alone(step->name))
		ancestry->is_plain = FALSE;
}

static void inspect_class(Ancestry *ancestry, TiaPlace class)
{
	const TiaUsage *head = &tia_place_unit(class)->head;
	ancestry->is_plain &= ancestry->depth++ < MAX_ANCESTRY;
	for (guint i = 0; ancestry->is_plain && i < head->n_refs; i++)
		if (head->refs[i].flags & (TIA_REF_BASE | TIA_REF_OUTERMOST | TIA_REF_CALLED))
			tia_resolve_in_head(ancestry->impact->program, class, head->refs[i].chain,
					    inspect_base, ancestry);
}

/* Unless a class is plain, a base, metaclass or decorator may look at any of its members. */
gboolean tia_class_is_plain(TiaImpact *impact, TiaPlace class)
{
	Ancestry ancestry = {impact, 0, TRUE};
	inspect_class(&ancestry, class);
	return ancestry.is_plain;
}

/* Who may look a member up, besides the code that spells its name or lists members. */
typedef enum {
	SEEN_BY_NO_ONE,
	SEEN_BY_BASES,
	SEEN_BY_LIBRARIES,
	N_SIGHTS,
} Sight;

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

static Sight sight_of(TiaImpact *impact, const char *name)
{
	if (!impact->outsiders.packages)
		find_outsiders(impact);
	return g_hash_table_contains(impact->declared, name) ||
			       impact->world->may_spell(impact->world, &impact->outsiders, name)
		       ? SEEN_BY_LIBRARIES
		       : SEEN_BY_BASES;
}

static TiaMask holder_bit(TiaImpact *impact, const TiaUnit *class, Sight sight,
			  const TiaCause *cause)
{
	TiaMask *bits = g_hash_table_lookup(impact->class_bits, class);
	if (!bits)
		g_hash_table_insert(impact->class_bits, (gpointer) class,
				    bits = g_new0(TiaMask, N_SIGHTS));
	if (!bits[sight])
		bits[sight] = tia_watches_add_pair(
			impact->watches,
			TIA_LISTS_MEMBERS |
				(sight == SEEN_BY_LIBRARIES ? TIA_USES_LIBRARY | TIA_READS_DATA
				 : sight == SEEN_BY_BASES   ? TIA_IS_OPEN
							    : 0),
			cause, "its class was in use, with code that could look that member up");
	return bits[sight];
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

void tia_rule_member(TiaImpact *impact, TiaModule *module, guint class_unit, const char *name,
		     gboolean is_signature_only, const TiaCause *cause)
{
	tia_readers_index(impact);
	/* Python itself spells special names, also in a call that fails on its arguments. */
	if (tia_lore_is_protocol(name) && (!is_signature_only || g_str_has_prefix(name, "__"))) {
		tia_mark_definition(impact, module, class_unit, tia_hit(cause), 0);
		return;
	}
	/* A library that called the method ran it, and test methods are pytest's alone. */
	gboolean is_private = is_signature_only || g_str_has_prefix(name, "test");
	if (!is_private && module->definitions[class_unit].local & TIA_IS_OPEN) {
		tia_mark_definition(impact, module, class_unit,
				    tia_hit(tia_module_cause(
					    impact, module, class_unit, cause,
					    "has a base or decorator that can see any member")),
				    0);
		return;
	}
	Sight sight = is_private ? SEEN_BY_NO_ONE : sight_of(impact, name);
	TiaMask holder = holder_bit(impact, tia_module_unit(module, class_unit), sight, cause);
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
	for (guint i = class_unit + 1; class_unit != TIA_NO_UNIT && i < outline->n_units &&
				       outline->units[i].shape.parent != TIA_NO_UNIT;
	     i++) {
		if (tia_outline_owner(outline, i) != class_unit)
			continue;
		tia_mark_run(impact, module, i, mark);
		/* The statements of a class's body see its members by their bare names. */
		module->definitions[i].as_member |= mark.mask & TIA_HOLDERS;
		tia_mark_definition(impact, module, i, (TiaMark){0}, 0);
	}
	tia_rule_subclasses(impact, mark);
}

void tia_rule_subclasses(TiaImpact *impact, TiaMark mark)
{
	tia_readers_index(impact);
	const GArray *readers = g_hash_table_lookup(impact->attributes, "__subclasses__");
	for (guint i = 0; readers && i < readers->len; i++)
		tia_mark_reader(impact, &g_array_index(readers, TiaReader, i), "its subclasses",
				mark);
}
