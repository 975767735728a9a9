/* A slot that differs selects the tests that can see it. */

#include "select/marking.h"

#include "select/names.h"

#include <string.h>

static TiaCause *cause_of(TiaMarking *marking, const TiaSlotPair *pair, const TiaCause *from,
			  const char *path, const char *label)
{
	const TiaSlot *slot = pair->slots[!pair->slots[0]];
	const char *verb = from && (!slot->part || tia_part_is_class(slot->part))
				   ? "may differ, and cannot be compared"
			   : tia_part_is_class(slot->part) ? "differs in an object that it holds"
			   : slot->part			   ? "holds a library that differs"
			   : !pair->slots[0]		   ? "is new"
			   : !pair->slots[1]		   ? "is gone"
							   : "differs";
	tia_budget_hold(marking->budget, TIA_BYTES_PER_CAUSE + strlen(label));
	TiaCause *cause = tia_cause_new(marking->causes, from, path, 0, "%s %s", label, verb);
	cause->is_private = !path;
	return cause;
}

/* The innermost unit that binds a dotted name, or a class around it. */
static guint unit_of(const TiaModule *module, const char *name)
{
	g_auto(GStrv) names = g_strsplit(name, ".", -1);
	const GArray *bindings = *names ? tia_source_bindings(module->source, *names) : NULL;
	guint unit = bindings ? g_array_index(bindings, TiaBinding, bindings->len - 1).unit
			      : TIA_NO_UNIT;
	guint found = TIA_NO_UNIT;
	for (char **next = names; unit != TIA_NO_UNIT; next++) {
		found = unit;
		unit = next[1] ? tia_source_member(module->source, unit, next[1]) : TIA_NO_UNIT;
	}
	return found;
}

/* `name` is the slot's in its module, and `label` what a reason calls it. */
static TiaCause *named_cause(TiaMarking *marking, const TiaSlotPair *pair, const TiaCause *from,
			     const TiaModule *module, const char *name, const char *label)
{
	TiaCause *cause =
		cause_of(marking, pair, from, module ? module->source->path : NULL, label);
	guint unit = module ? unit_of(module, name) : TIA_NO_UNIT;
	cause->slot = *name ? tia_causes_keep(marking->causes, name) : NULL;
	if (unit != TIA_NO_UNIT) {
		cause->line = tia_module_unit(module, unit)->first_line;
		/* The edit that has led to it says more than the difference alone. */
		if (!from && module->doubts[unit])
			cause->from = module->doubts[unit]->from;
	}
	return cause;
}

static TiaMark mark_for(TiaMarking *marking, const TiaSlotPair *pair, const TiaCause *cause)
{
	guint32 part = pair->slots[!pair->slots[0]]->part;
	return tia_part_is_class(part) ? (TiaMark){tia_seen_through(marking, part, cause), NULL}
				       : tia_hit(cause);
}

static TiaMark mark_of(TiaMarking *marking, const TiaSlotPair *pair, const TiaCause *from,
		       const TiaModule *module, const char *label)
{
	return mark_for(marking, pair, named_cause(marking, pair, from, module, label, label));
}

/* Planning has dealt with it when it was added, and took no survey for that. */
static gboolean is_known_function(const TiaModule *module, const TiaSlotPair *pair)
{
	if (pair->slots[0] || !(pair->slots[1]->flags & TIA_SLOT_FUNCTION))
		return FALSE;
	const GArray *bindings = tia_source_bindings(module->source, pair->slots[1]->name);
	guint unit = bindings && bindings->len == 1 ? g_array_index(bindings, TiaBinding, 0).unit
						    : TIA_NO_UNIT;
	return unit != TIA_NO_UNIT && !module->doubts[unit] && !module->lost_action &&
	       tia_module_old_unit(module, unit) != TIA_NO_UNIT &&
	       tia_module_unit(module, unit)->shape.kind == TIA_UNIT_FUNCTION &&
	       tia_module_unit(module, unit)->shape.parent == TIA_NO_UNIT;
}

static void judge_global(TiaMarking *marking, const char *owner, const TiaSlotPair *pair,
			 const TiaCause *from)
{
	const char *path = owner + 1;
	TiaModule *module = tia_module_at(marking, path);
	const char *name = pair->slots[!pair->slots[0]]->name;
	if (is_known_function(module, pair))
		return;
	TiaCause *cause = named_cause(marking, pair, from, module, name,
				      *name ? name : "the list of its globals");
	cause->owner = from || !*name ? NULL : tia_causes_keep(marking->causes, owner);
	TiaMark mark = mark_for(marking, pair, cause);
	if (*name) {
		/* A library may keep an index of the objects, and later tests then touch none. */
		tia_mark_lookup(marking, path, name, tia_hit(cause));
		tia_mark_symbol(marking, module, name, mark);
		return;
	}
	tia_mark_lookup(marking, path, "__dir__", mark);
	tia_mark_lookup(marking, path, "__dict__", mark);
}

static void judge_member(TiaMarking *marking, const char *owner, const TiaSlotPair *pair,
			 const TiaCause *from)
{
	const char *class = owner + 1;
	const char *name = pair->slots[!pair->slots[0]]->name, *own_name = class;
	const TiaModule *module = tia_module_named(marking, class, &own_name);
	g_autofree char *label = *name ? g_strconcat(module ? own_name : class, ".", name, NULL)
				       : g_strconcat("the list of the members of ", own_name, NULL);
	gboolean is_method = TRUE;
	for (int side = 0; side < 2; side++)
		is_method &= !pair->slots[side] || pair->slots[side]->flags & TIA_SLOT_FUNCTION;
	gboolean is_annotations = g_str_has_prefix(name, "__annotat");
	TiaCause *cause = named_cause(marking, pair, from, module, *name ? label : own_name, label);
	cause->owner = from || !*name ? NULL : tia_causes_keep(marking->causes, owner);
	TiaMark mark = mark_for(marking, pair, cause);
	if (!*name)
		tia_mark_lookup(marking, class, "__dict__", mark);
	else if (is_annotations || g_str_equal(name, "__doc__"))
		tia_rule_member(marking, class, is_annotations ? "__annotations__" : name,
				TIA_MEMBER_METADATA, mark);
	else
		tia_rule_member(marking, class, name,
				is_method ? TIA_MEMBER_METHOD : TIA_MEMBER_VALUE, mark);
}

static void judge_metadata(TiaMarking *marking, const char *owner, const TiaSlotPair *pair,
			   const TiaCause *from)
{
	const char *name = *owner == TIA_OWNER_DOCSTRINGS ? "__doc__" : "__annotations__", *rest;
	g_autofree char *function =
		g_strconcat(owner + 1, ".", pair->slots[!pair->slots[0]]->name, NULL);
	const TiaModule *module = tia_module_named(marking, function, &rest);
	g_autofree char *label = g_strconcat(module ? rest : function, ".", name, NULL);
	TiaMark mark = mark_of(marking, pair, from, module, label);
	tia_mark_lookup(marking, function, name, mark);
	if (module && !(module->flags & TIA_FILE_LISTED))
		tia_mark_relation(marking, TIA_FACT_HOLDS, module->source->path, mark);
}

static void mark_listers(TiaMarking *marking, TiaMark mark)
{
	const GArray *readers = g_hash_table_lookup(marking->readers.attributes, "__subclasses__");
	for (guint i = 0; readers && i < readers->len; i++)
		tia_mark_reader(marking, &g_array_index(readers, TiaReader, i), "them", mark);
}

static void mark_everyone(TiaMarking *marking, TiaMark mark)
{
	tia_mark_add(&marking->everyone, mark);
	marking->has_news = TRUE;
}

/* No start of a function shows who reads its globals, so that is whoever holds a module of it. */
static void mark_slots_with(TiaMarking *marking, const char *package, const TiaCause *cause)
{
	guint32 part = tia_slot_library_part(package);
	if (!marking->state.slots || !g_hash_table_add(marking->judged, GUINT_TO_POINTER(part)))
		return;
	g_autoptr(GPtrArray) owners = tia_slots_list(marking->state.slots);
	for (guint i = 0; i < owners->len; i++) {
		const TiaOwner *owner = owners->pdata[i];
		for (TiaSlotPair pair = {0};
		     tia_next_slot_pair(owner->stages[TIA_ALL_IMPORTED], NULL, &pair);)
			if (pair.slots[0]->part == part)
				tia_rule_slot(
					marking, owner->name,
					&(TiaSlotPair){.slots = {pair.slots[0], pair.slots[0]}},
					cause);
	}
}

void tia_rule_library(TiaMarking *marking, const char *module, TiaMark mark)
{
	g_autofree char *package = g_strndup(module, strcspn(module, "."));
	g_autofree char *key = g_strconcat(package, ":", NULL);
	/* No start is recorded of the functions of one that was there before the recorder. */
	if (!tia_relation_mark(marking, TIA_FACT_NAMED, key))
		mark_everyone(marking, mark);
	else if (mark.mask & TIA_HIT)
		tia_mark_relation(marking, TIA_FACT_RAN, package, mark);
	/* The library's own start has met every object of it, and is no test's. */
	else
		tia_mark_add(&marking->everyone, mark);
}

static void judge_library(TiaMarking *marking, const char *module, const TiaSlotPair *pair,
			  TiaMark mark)
{
	tia_rule_library(marking, module, mark);
	g_autofree char *package = g_strndup(module, strcspn(module, "."));
	if (!pair->slots[!pair->slots[0]]->part)
		mark_slots_with(marking, package, mark.cause);
}

/* Its hooks run around every test, and its fixtures are known by their names. */
static gboolean is_plugin(const TiaMarking *marking, const char *package)
{
	g_autofree char *key = g_strconcat(package, ":pytest", NULL);
	return tia_relation_mark(marking, TIA_FACT_NAMED, key) != NULL;
}

static void mark_users_of_outside(TiaMarking *marking, TiaMark mark)
{
	const GArray *readers = g_hash_table_lookup(marking->readers.externals, "");
	for (guint i = 0; readers && i < readers->len; i++) {
		TiaReader reader = g_array_index(readers, TiaReader, i);
		/* What a statement has got from there may be all that a test has of it. */
		reader.pattern = reader.in_head ? "*" : NULL;
		tia_mark_reader(marking, &reader, "what lies outside the project", mark);
	}
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if ((fact->kind == TIA_FACT_RAN && !is_plugin(marking, fact->key)) ||
		    fact->kind == TIA_FACT_MENTION ||
		    (fact->kind == TIA_FACT_FIXTURE && !g_str_equal(fact->key, "request")))
			tia_mark_relation(marking, fact->kind, fact->key, mark);
	}
}

/* The standard library uses itself throughout, and no start of its functions is recorded. */
static void judge_standard(TiaMarking *marking, const char *owner, TiaMark mark)
{
	if (!(mark.mask & TIA_HIT) || tia_name_serves_python(owner))
		mark_everyone(marking, mark);
	else if (g_hash_table_add(marking->judged, &marking->readers.externals))
		mark_users_of_outside(marking, mark);
}

void tia_rule_kept_lookup(TiaMarking *marking, TiaFactKind kind, const char *key,
			  const TiaCause *cause)
{
	cause = tia_cause_new(marking->causes, cause, NULL, 0,
			      "a library looked that up in an earlier test, and may have kept it");
	TiaMask kept =
		tia_watches_add_pair(marking->watches, TIA_WATCH_CHANGE, TIA_GOES_OUTSIDE, cause);
	tia_mark_relation(marking, kind, key, (TiaMark){kept, NULL});
	tia_readers_index(marking);
	if (g_hash_table_add(marking->judged, &marking->watches))
		mark_users_of_outside(marking, (TiaMark){TIA_GOES_OUTSIDE, NULL});
}

void tia_rule_lost_class(TiaMarking *marking, const char *class)
{
	const char *label = class;
	const TiaModule *module = tia_module_named(marking, class, &label);
	TiaSlot whole = {.name = ""};
	TiaMark mark = mark_of(marking, &(TiaSlotPair){.slots = {&whole}}, NULL, module, label);
	/* Whatever led to it differs too, so it does not matter who names a member. */
	tia_rule_class(marking, class, mark);
	if (module && !(module->flags & TIA_FILE_LISTED))
		tia_mark_relation(marking, TIA_FACT_HOLDS, module->source->path, mark);
}

void tia_rule_lost_library(TiaMarking *marking, const char *module, TiaMark mark)
{
	tia_readers_index(marking);
	const GArray *readers = g_hash_table_lookup(marking->readers.externals, module);
	for (guint i = 0; readers && i < readers->len; i++)
		tia_mark_reader(marking, &g_array_index(readers, TiaReader, i), module, mark);
}

void tia_rule_slot(TiaMarking *marking, const char *owner, const TiaSlotPair *pair,
		   const TiaCause *from)
{
	tia_readers_index(marking);
	const char *name = pair->slots[!pair->slots[0]]->name;
	if (*owner == TIA_OWNER_MODULE || *owner == TIA_OWNER_CLASS) {
		(*owner == TIA_OWNER_MODULE ? judge_global : judge_member)(marking, owner, pair,
									   from);
		return;
	}
	if (*owner == TIA_OWNER_TABLE) {
		tia_rule_entry(marking, owner + 1, pair, from);
		return;
	}
	if (!*name || g_str_equal(owner, TIA_FAILED_QUESTIONS))
		return;
	g_autofree char *label = g_str_equal(name, TIA_SLOT_REST)
					 ? g_strconcat("the state of ", owner + 1, NULL)
					 : g_strconcat(owner + 1, ".", name, NULL);
	switch (*owner) {
	case TIA_OWNER_DOCSTRINGS:
	case TIA_OWNER_ANNOTATIONS:
		judge_metadata(marking, owner, pair, from);
		break;
	case TIA_OWNER_TREE:
		mark_listers(marking, mark_of(marking, pair, from, NULL, "the list of subclasses"));
		break;
	case TIA_OWNER_VARIABLES:
		tia_rule_variable(marking, name, mark_of(marking, pair, from, NULL, name));
		break;
	case TIA_OWNER_LIBRARY:
		judge_library(marking, owner + 1, pair, mark_of(marking, pair, from, NULL, label));
		break;
	case TIA_OWNER_LIBRARY_CLASS:
		tia_rule_class(marking, owner + 1, mark_of(marking, pair, from, NULL, label));
		break;
	default:
		judge_standard(marking, owner + 1, mark_of(marking, pair, from, NULL, label));
	}
}
