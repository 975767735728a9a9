/* A changed member selects the tests that touched its class; a method, only if they can ask for it.
 */

#include "select/analysis.h"

#include "base/strings.h"
#include "select/libraries.h"
#include "select/lore.h"

#include <string.h>

/* Each search reads all the libraries. Past so many, a name counts as spelled there. */
#define MAX_SEARCHES 100

static void find_outsiders(TiaImpact *impact)
{
	impact->outsiders = (TiaOutsiders){g_ptr_array_new(), g_ptr_array_new()};
	for (guint i = 0; i < impact->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(impact->map, i);
		if (fact->kind == TIA_FACT_READ && !g_str_has_suffix(fact->key, ".py"))
			g_ptr_array_add(impact->outsiders.files, (char *)fact->key);
		if (fact->kind == TIA_FACT_PACKAGE && !strchr(fact->key, '.') &&
		    tia_program_is_library(impact->program, fact->key) &&
		    (!tia_library_serves_pytest(fact->key) ||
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
	gboolean is_spelled = impact->inputs->may_spell(impact->inputs, &impact->outsiders, name);
	g_hash_table_insert(impact->spelled, g_strdup(name), GINT_TO_POINTER(is_spelled));
	return is_spelled;
}

static const char filled[] = ", in which another test has left that";

static void mark_perhaps_touched(TiaImpact *impact, const char *class, TiaMask bit)
{
	g_autofree char *key = g_strconcat(class, TIA_PERHAPS_TOUCHED, NULL);
	tia_mark_relation(impact, TIA_FACT_CLASS, key, (TiaMark){bit, NULL});
}

/* The bit of the tests that touched a class, for a watch that `instead` can also meet. */
static TiaMask touch_bit(TiaImpact *impact, const char *class, const char *purpose, TiaMask instead,
			 const TiaCause *cause)
{
	g_autofree char *key = g_strdup_printf("%s %s %x", class, purpose, (guint)instead);
	const TiaMask *known = g_hash_table_lookup(impact->class_bits, key);
	if (known)
		return *known;
	const char *dot = strrchr(class, '.');
	if (dot)
		cause = tia_plan_cause(impact->plan, cause, NULL, 0, "this test used %s%s", dot + 1,
				       purpose);
	TiaMask bit = tia_watches_add_pair(impact->watches, instead, cause);
	g_hash_table_insert(impact->class_bits, g_steal_pointer(&key), g_memdup2(&bit, sizeof bit));
	impact->touch_bits |= bit;
	impact->has_news = TRUE;
	tia_mark_relation(impact, TIA_FACT_CLASS, class, (TiaMark){bit, NULL});
	mark_perhaps_touched(impact, class, bit);
	if (purpose != filled)
		mark_perhaps_touched(impact, TIA_ANY_CLASS, bit);
	tia_mark_relation(impact, TIA_FACT_CLASS, TIA_ANY_CLASS, (TiaMark){bit, NULL});
	return bit;
}

TiaMask tia_seen_as_filled(TiaImpact *impact, const char *class, const TiaCause *cause)
{
	return touch_bit(impact, class, filled, 0, cause) << 1;
}

TiaMask tia_seen_through(TiaImpact *impact, guint32 part, const TiaCause *cause)
{
	if (!impact->parts) {
		impact->parts =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
		for (guint i = 0; i < impact->map->facts->len; i++) {
			const TiaFact *fact = tia_map_fact(impact->map, i);
			gpointer key = fact->kind == TIA_FACT_CLASS
					       ? GUINT_TO_POINTER(tia_slot_part(fact->key))
					       : NULL;
			if (key && !g_hash_table_contains(impact->parts, key))
				g_hash_table_insert(impact->parts, key, g_ptr_array_new());
			if (key)
				g_ptr_array_add(g_hash_table_lookup(impact->parts, key),
						(char *)fact->key);
		}
	}
	/* Code that ran in a child, or before the first test, may have touched it all the same. */
	const GPtrArray *classes = g_hash_table_lookup(impact->parts, GUINT_TO_POINTER(part));
	TiaMask bits = classes ? 0 : touch_bit(impact, TIA_ANY_CLASS, "", 0, cause);
	for (guint i = 0; classes && i < classes->len; i++)
		bits |= touch_bit(impact, classes->pdata[i], "", 0, cause);
	return bits << 1;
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
	tia_mark_relation(impact, TIA_FACT_MENTION, name, mark);
	tia_mark_lookup(impact, "", name, mark);
	/* The source of a class spells its private names without the class's own before them. */
	const char *private = *name == '_' && name[1] != '_' ? strstr(name, "__") : NULL;
	if (private && private[2])
		mark_namers(impact, private, namer);
}

/* A library that has looked at a class can answer for it later, from a cache. */
static void mark_class_namers(TiaImpact *impact, TiaModule *module, const char *name, TiaMark mark)
{
	TiaSymbol *symbol = tia_module_symbol(impact, module, name);
	if (!tia_mark_add(&symbol->as_class, mark) || !tia_budget_enter(impact->budget))
		return;
	for (guint i = 0; i < symbol->readers->len; i++) {
		const TiaReader *reader = &g_array_index(symbol->readers, TiaReader, i);
		const TiaShape *shape = &tia_module_unit(reader->module, reader->unit)->shape;
		if (reader->flags & TIA_REF_ANNOTATION || shape->kind == TIA_UNIT_IMPORT)
			continue;
		if (!reader->in_head || !(reader->flags & TIA_REF_BASE) ||
		    shape->kind != TIA_UNIT_CLASS)
			tia_mark_reader(impact, reader, name, mark);
		else if (shape->parent == TIA_NO_UNIT)
			mark_class_namers(impact, reader->module, shape->name, mark);
	}
	tia_budget_leave(impact->budget);
}

void tia_rule_class(TiaImpact *impact, const char *class, TiaMark mark)
{
	tia_readers_index(impact);
	TiaMark touched = mark;
	const TiaMark *known = tia_relation_mark(impact, TIA_FACT_CLASS, class);
	if (known && mark.mask & ~known->mask & TIA_HIT)
		touched.cause = tia_plan_cause(impact->plan, mark.cause, NULL, 0,
					       "this test used %s", tia_chain_last(class));
	tia_mark_relation(impact, TIA_FACT_CLASS, class, touched);
	tia_mark_lookup(impact, class, "__dict__", mark);
	const char *label;
	TiaModule *module = tia_module_named(impact, class, &label);
	g_autofree char *outermost = module ? g_strndup(label, strcspn(label, ".")) : NULL;
	if (module)
		mark_class_namers(impact, module, outermost, mark);
}

void tia_rule_member(TiaImpact *impact, const char *class, const char *name, TiaMemberChange change,
		     TiaMark mark)
{
	tia_readers_index(impact);
	const char *label;
	const TiaModule *module = tia_module_named(impact, class, &label);
	/* A note has only this for the classes of a module that git does not track. */
	if (module && !(module->flags & TIA_FILE_LISTED))
		tia_mark_relation(impact, TIA_FACT_HOLDS, module->source->path, mark);
	gboolean is_asked_for = change == TIA_MEMBER_METADATA ||
				(change == TIA_MEMBER_METHOD && !tia_lore_is_protocol(name) &&
				 !g_hash_table_contains(impact->declared, name));
	if (!is_asked_for || !(mark.mask & TIA_HIT)) {
		tia_rule_class(impact, class, mark);
		if (!(mark.mask & TIA_HIT))
			return;
		TiaMask unseen = touch_bit(impact, TIA_ANY_CLASS, "member", 0, mark.cause);
		mark_perhaps_touched(impact, class, unseen);
		mark_namers(impact, name, unseen << 1);
		return;
	}
	tia_mark_lookup(impact, class, name, mark);
	if (!g_str_equal(name, "__doc__"))
		tia_mark_lookup(impact, class, "__dict__", mark);
	TiaMask outsiders = change == TIA_MEMBER_METHOD && is_spelled_outside(impact, name)
				    ? TIA_USES_LIBRARY | TIA_READS_DATA
				    : 0;
	mark_namers(impact, name,
		    touch_bit(impact, class, ", with code that could look that member up",
			      outsiders, mark.cause)
			    << 1);
}

void tia_rule_metadata(TiaImpact *impact, TiaModule *module, guint unit, const char *name,
		       const TiaCause *cause)
{
	TiaUnitKind kind = tia_module_unit(module, unit)->shape.kind;
	if (kind == TIA_UNIT_STATEMENT)
		unit = tia_outline_owner(module->source->outline, unit);
	if (unit == TIA_NO_UNIT) {
		tia_mark_symbol(impact, module, name, tia_hit(cause));
		return;
	}
	g_autofree char *dotted = tia_module_dotted(module, unit);
	if (kind == TIA_UNIT_STATEMENT || kind == TIA_UNIT_CLASS)
		tia_rule_member(impact, dotted, name, TIA_MEMBER_METADATA, tia_hit(cause));
	else
		tia_mark_lookup(impact, dotted, name, tia_hit(cause));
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
