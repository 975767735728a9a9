/* A changed member selects the tests that touched its class; a method, only if they can ask for it.
 */

#include "select/marking.h"

#include "base/strings.h"
#include "select/libraries.h"
#include "select/names.h"

#include <string.h>

/* Each search reads all the libraries. Past so many, a name counts as spelled there. */
#define MAX_SEARCHES 100

struct TiaClassMarks {
	GHashTable *bits; /* a class and a purpose -> the holder bit of those that touched it */
	GHashTable *member_bits; /* name of a changed member -> its namer bits */
	GHashTable *parts; /* part of a slot -> GPtrArray of classes; NULL until it is needed */
	TiaOutsiders outsiders; /* empty until it is needed */
	GHashTable *spelled;	/* name -> whether they may spell it */
};

TiaClassMarks *tia_class_marks_new(void)
{
	TiaClassMarks *classes = g_new0(TiaClassMarks, 1);
	classes->bits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	classes->member_bits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	classes->spelled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return classes;
}

void tia_class_marks_free(TiaClassMarks *classes)
{
	g_clear_pointer(&classes->parts, g_hash_table_unref);
	g_clear_pointer(&classes->outsiders.packages, g_ptr_array_unref);
	g_clear_pointer(&classes->outsiders.files, g_ptr_array_unref);
	g_hash_table_unref(classes->spelled);
	g_hash_table_unref(classes->member_bits);
	g_hash_table_unref(classes->bits);
	g_free(classes);
}

TiaMask tia_namers_of_member(const TiaMarking *marking, const char *name)
{
	const TiaMask *namers = g_hash_table_lookup(marking->classes->member_bits, name);
	return namers ? *namers : 0;
}

static void find_outsiders(TiaMarking *marking)
{
	marking->classes->outsiders = (TiaOutsiders){g_ptr_array_new(), g_ptr_array_new()};
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind == TIA_FACT_READ && !g_str_has_suffix(fact->key, ".py"))
			g_ptr_array_add(marking->classes->outsiders.files, (char *)fact->key);
		if (fact->kind == TIA_FACT_PACKAGE && !strchr(fact->key, '.') &&
		    tia_program_is_library(marking->program, fact->key) &&
		    (!tia_library_serves_pytest(fact->key) ||
		     g_hash_table_contains(marking->readers.libraries, fact->key)))
			g_ptr_array_add(marking->classes->outsiders.packages, (char *)fact->key);
	}
}

static gboolean is_spelled_outside(TiaMarking *marking, const char *name)
{
	gpointer known;
	if (g_hash_table_lookup_extended(marking->classes->spelled, name, NULL, &known))
		return GPOINTER_TO_INT(known);
	if (g_hash_table_size(marking->classes->spelled) == MAX_SEARCHES)
		return TRUE;
	if (!marking->classes->outsiders.packages)
		find_outsiders(marking);
	gboolean is_spelled =
		marking->inputs->may_spell(marking->inputs, &marking->classes->outsiders, name);
	g_hash_table_insert(marking->classes->spelled, g_strdup(name), GINT_TO_POINTER(is_spelled));
	return is_spelled;
}

static const char filled[] = ", in which another test has left that";

static void mark_perhaps_touched(TiaMarking *marking, const char *class, TiaMask bit)
{
	g_autofree char *key = g_strconcat(class, TIA_PERHAPS_TOUCHED, NULL);
	tia_mark_relation(marking, TIA_FACT_CLASS, key, (TiaMark){bit, NULL});
}

/* The bit of the tests that touched a class, for a watch that `instead` can also meet. */
static TiaMask touch_bit(TiaMarking *marking, const char *class, const char *purpose,
			 TiaMask instead, const TiaCause *cause)
{
	g_autofree char *key = g_strdup_printf("%s %s %x", class, purpose, (guint)instead);
	const TiaMask *known = g_hash_table_lookup(marking->classes->bits, key);
	if (known)
		return *known;
	const char *dot = strrchr(class, '.');
	if (dot)
		cause = tia_cause_new(marking->causes, cause, NULL, 0, "this test used %s%s",
				      dot + 1, purpose);
	TiaWatchGroup group = purpose == filled ? TIA_WATCH_FILL : TIA_WATCH_CHANGE;
	TiaMask bit = tia_watches_add_pair(marking->watches, group, instead, cause);
	g_hash_table_insert(marking->classes->bits, g_steal_pointer(&key),
			    g_memdup2(&bit, sizeof bit));
	marking->touch_bits |= bit;
	marking->early_touches |= group == TIA_WATCH_FILL ? 0 : bit;
	marking->has_news = TRUE;
	tia_mark_relation(marking, TIA_FACT_CLASS, class, (TiaMark){bit, NULL});
	mark_perhaps_touched(marking, class, bit);
	if (purpose != filled)
		mark_perhaps_touched(marking, TIA_ANY_CLASS, bit);
	tia_mark_relation(marking, TIA_FACT_CLASS, TIA_ANY_CLASS, (TiaMark){bit, NULL});
	return bit;
}

TiaMask tia_seen_as_filled(TiaMarking *marking, const char *class, const TiaCause *cause)
{
	return touch_bit(marking, class, filled, 0, cause) << 1;
}

/* The part of a slot -> GPtrArray of the classes that it may stand for. */
static GHashTable *index_parts(TiaMarking *marking)
{
	GHashTable *parts =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind != TIA_FACT_CLASS)
			continue;
		g_autofree char *class =
			g_strndup(fact->key, strcspn(fact->key, TIA_PERHAPS_TOUCHED));
		gpointer part = GUINT_TO_POINTER(tia_slot_part(class));
		if (!g_hash_table_contains(parts, part))
			g_hash_table_insert(parts, part, g_ptr_array_new_with_free_func(g_free));
		g_ptr_array_add(g_hash_table_lookup(parts, part), g_steal_pointer(&class));
	}
	return parts;
}

TiaMask tia_seen_through(TiaMarking *marking, guint32 part, const TiaCause *cause)
{
	if (!marking->classes->parts)
		marking->classes->parts = index_parts(marking);
	/* Code that ran in a child, or before the first test, may have touched it all the same. */
	const GPtrArray *classes =
		g_hash_table_lookup(marking->classes->parts, GUINT_TO_POINTER(part));
	TiaMask bits = classes ? 0 : touch_bit(marking, TIA_ANY_CLASS, "", 0, cause);
	for (guint i = 0; classes && i < classes->len; i++)
		bits |= touch_bit(marking, classes->pdata[i], "", 0, cause);
	return bits << 1;
}

static void mark_namers(TiaMarking *marking, const char *name, TiaMask namer)
{
	TiaMask *known = g_hash_table_lookup(marking->classes->member_bits, name);
	if (!known)
		g_hash_table_insert(marking->classes->member_bits, g_strdup(name),
				    known = g_new0(TiaMask, 1));
	if (*known & namer)
		return;
	*known |= namer;
	TiaMark mark = {namer, NULL};
	const GArray *readers = g_hash_table_lookup(marking->readers.attributes, name);
	for (guint i = 0; readers && i < readers->len; i++)
		tia_mark_reader(marking, &g_array_index(readers, TiaReader, i), name, mark);
	tia_mark_relation(marking, TIA_FACT_MENTION, name, mark);
	tia_mark_lookup(marking, "", name, mark);
	/* The source of a class spells its private names without the class's own before them. */
	const char *private = *name == '_' && name[1] != '_' ? strstr(name, "__") : NULL;
	if (private && private[2])
		mark_namers(marking, private, namer);
}

/* A library that has looked at a class can answer for it later, from a cache. */
static void mark_class_namers(TiaMarking *marking, TiaModule *module, const char *name,
			      TiaMark mark)
{
	TiaSymbol *symbol = tia_module_symbol(marking, module, name);
	if (!tia_mark_add(&symbol->as_class, mark) || !tia_budget_enter(marking->budget))
		return;
	for (guint i = 0; i < symbol->readers->len; i++) {
		const TiaReader *reader = &g_array_index(symbol->readers, TiaReader, i);
		const TiaShape *shape = &tia_module_unit(reader->module, reader->unit)->shape;
		if (reader->flags & TIA_REF_ANNOTATION || shape->kind == TIA_UNIT_IMPORT)
			continue;
		if (!reader->in_head || !(reader->flags & TIA_REF_BASE) ||
		    shape->kind != TIA_UNIT_CLASS)
			tia_mark_reader(marking, reader, name, mark);
		else if (shape->parent == TIA_NO_UNIT)
			mark_class_namers(marking, reader->module, shape->name, mark);
	}
	tia_budget_leave(marking->budget);
}

void tia_rule_class(TiaMarking *marking, const char *class, TiaMark mark)
{
	tia_readers_index(marking);
	TiaMark touched = mark;
	const TiaMark *known = tia_relation_mark(marking, TIA_FACT_CLASS, class);
	if (known && mark.mask & ~known->mask & TIA_HIT)
		touched.cause = tia_cause_new(marking->causes, mark.cause, NULL, 0,
					      "this test used %s", tia_chain_last(class));
	tia_mark_relation(marking, TIA_FACT_CLASS, class, touched);
	tia_mark_lookup(marking, class, "__dict__", mark);
	const char *label;
	TiaModule *module = tia_module_named(marking, class, &label);
	g_autofree char *outermost = module ? g_strndup(label, strcspn(label, ".")) : NULL;
	if (module)
		mark_class_namers(marking, module, outermost, mark);
}

void tia_rule_member(TiaMarking *marking, const char *class, const char *name,
		     TiaMemberChange change, TiaMark mark)
{
	tia_readers_index(marking);
	const char *label;
	const TiaModule *module = tia_module_named(marking, class, &label);
	/* A note has only this for the classes of a module that git does not track. */
	if (module && !(module->flags & TIA_FILE_LISTED))
		tia_mark_relation(marking, TIA_FACT_HOLDS, module->source->path, mark);
	gboolean is_asked_for = change == TIA_MEMBER_METADATA ||
				(change == TIA_MEMBER_METHOD && !tia_name_is_protocol(name) &&
				 !g_hash_table_contains(marking->readers.declared, name));
	if (!is_asked_for || !(mark.mask & TIA_HIT)) {
		tia_rule_class(marking, class, mark);
		if (!(mark.mask & TIA_HIT))
			return;
		TiaMask unseen = touch_bit(marking, TIA_ANY_CLASS, "member", 0, mark.cause);
		mark_perhaps_touched(marking, class, unseen);
		mark_namers(marking, name, unseen << 1);
		return;
	}
	tia_mark_lookup(marking, class, name, mark);
	if (!g_str_equal(name, "__doc__"))
		tia_mark_lookup(marking, class, "__dict__", mark);
	TiaMask outsiders = change == TIA_MEMBER_METHOD && is_spelled_outside(marking, name)
				    ? TIA_USES_LIBRARY | TIA_READS_DATA
				    : 0;
	mark_namers(marking, name,
		    touch_bit(marking, class, ", with code that could look that member up",
			      outsiders, mark.cause)
			    << 1);
}

void tia_rule_metadata(TiaMarking *marking, TiaModule *module, guint unit, const char *name,
		       const TiaCause *cause)
{
	TiaUnitKind kind = tia_module_unit(module, unit)->shape.kind;
	if (kind == TIA_UNIT_STATEMENT)
		unit = tia_outline_owner(module->source->outline, unit);
	if (unit == TIA_NO_UNIT) {
		tia_mark_symbol(marking, module, name, tia_hit(cause));
		return;
	}
	g_autofree char *dotted = tia_module_dotted(module, unit);
	if (kind == TIA_UNIT_STATEMENT || kind == TIA_UNIT_CLASS)
		tia_rule_member(marking, dotted, name, TIA_MEMBER_METADATA, tia_hit(cause));
	else
		tia_mark_lookup(marking, dotted, name, tia_hit(cause));
}

static gboolean needs_no_object(const char *decorator)
{
	return g_strv_contains(TIA_STRV("builtins.classmethod", "builtins.staticmethod"),
			       decorator);
}

static gboolean needs_an_object(TiaMarking *marking, TiaPlace place)
{
	const TiaUnit *member = tia_place_unit(place);
	for (guint i = 0; i < member->head.n_refs; i++)
		if (member->head.refs[i].flags & TIA_REF_DECORATOR &&
		    tia_name_must_be(marking->program, place, member->head.refs[i].chain,
				     needs_no_object))
			return FALSE;
	return member->shape.kind == TIA_UNIT_FUNCTION &&
	       !g_strv_contains(TIA_STRV("__class_getitem__", "__init_subclass__"),
				member->shape.name);
}

/* A library can keep an object from the test that made it, as FastAPI does a middleware. */
void tia_rule_constructor(TiaMarking *marking, TiaModule *module, guint constructor,
			  const TiaCause *cause)
{
	const TiaOutline *outline = module->source->outline;
	guint class_unit = tia_outline_owner(outline, constructor);
	for (guint i = class_unit;
	     (i = tia_outline_next_member(outline, class_unit, i)) != TIA_NO_UNIT;)
		if (needs_an_object(marking, (TiaPlace){module->source, i}))
			tia_mark_run(marking, module, i, tia_hit(cause));
}
