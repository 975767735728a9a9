/*
 * A table is a framework's list of routes, its settings or a signal's receivers. An entry that
 * differs selects the tests that used it, and a question with another answer those that asked it.
 */

#include "select/marking.h"

#include "git/key.h"

#include <string.h>

static void mark_entry(TiaMarking *marking, const char *table, const char *name, TiaMark mark)
{
	g_autofree char *key = g_strconcat(table, ":", name, NULL);
	g_autofree char *kept = g_strconcat(key, TIA_KEPT_BY_LIBRARY, NULL);
	const TiaMark *known = tia_relation_mark(marking, TIA_FACT_ENTRY, kept);
	tia_mark_relation(marking, TIA_FACT_ENTRY, key, mark);
	if (known && !known->mask)
		tia_rule_kept_lookup(marking, TIA_FACT_ENTRY, kept, mark.cause);
}

/* Whether what it has read can outlive its call: in an object, a closure or a library's cache. */
static gboolean makes_something(const TiaMarking *marking, const TiaModule *module, guint unit)
{
	const TiaOutline *outline = module->source->outline;
	guint old = tia_module_old_unit(module, unit);
	const TiaShape *shape = old == TIA_NO_UNIT ? NULL : &tia_map_unit(marking->map, old)->shape;
	return shape && (shape->flags & (TIA_UNIT_MEMO | TIA_UNIT_LAZY) ||
			 g_str_equal(shape->name, "__init__") ||
			 (unit + 1 < outline->n_units && tia_shape_has_body(shape) &&
			  outline->units[unit + 1].shape.parent == unit));
}

static gboolean spells(TiaMarking *marking, const TiaUsage *usage, guint flags, const char *name)
{
	tia_budget_work(marking->budget, 1 + usage->n_refs);
	for (guint i = 0; i < usage->n_refs; i++) {
		const char *chain = usage->refs[i].chain;
		for (const char *at = chain; (at = strstr(at, name)); at++)
			if ((at == chain || at[-1] == '.') && strchr(".", at[strlen(name)]) &&
			    (usage->refs[i].flags & flags) == flags)
				return TRUE;
	}
	return FALSE;
}

/* A middleware reads a setting once, and serves later tests with it. */
static void mark_makers(TiaMarking *marking, const char *name, TiaMark mark)
{
	for (guint i = 0; *name && !strchr(name, ' ') && i < marking->module_list->len; i++) {
		TiaModule *module = marking->module_list->pdata[i];
		for (guint unit = 0; module->pairing && unit < module->source->outline->n_units;
		     unit++) {
			const TiaUnit *whole = tia_module_unit(module, unit);
			if (makes_something(marking, module, unit) &&
			    (spells(marking, &whole->body, 0, name) ||
			     spells(marking, &whole->head, TIA_REF_DEFERRED, name)))
				tia_mark_reader(marking, &(TiaReader){module, unit, 0, FALSE, NULL},
						name, mark);
		}
	}
}

void tia_rule_entry(TiaMarking *marking, const char *table, const TiaSlotPair *pair,
		    const TiaCause *from)
{
	const char *name = pair->slots[!pair->slots[0]]->name, *global = table;
	g_autofree char *path = tia_touched_path(table, &global);
	gboolean is_projects = path && tia_map_find_file(marking->map, path) != TIA_NO_FILE;
	const char *verb = from		     ? "may differ, and cannot be compared"
			   : !pair->slots[0] ? "is new"
			   : !pair->slots[1] ? "is gone"
					     : "differs";
	tia_budget_hold(marking->budget, TIA_BYTES_PER_CAUSE + strlen(name));
	TiaCause *cause = tia_cause_new(marking->causes, from, is_projects ? path : NULL, 0,
					"%s in %s %s", *name ? name : "the order", global, verb);
	cause->is_private = !is_projects;
	mark_entry(marking, table, name, tia_hit(cause));
	mark_entry(marking, table, TIA_ALL_ENTRIES, tia_hit(cause));
	mark_makers(marking, name, tia_hit(cause));
	/* A note has only this for the tables of a module that git does not track. */
	if (is_projects && !(tia_module_at(marking, path)->flags & TIA_FILE_LISTED))
		tia_mark_relation(marking, TIA_FACT_HOLDS, path, tia_hit(cause));
}

static gboolean has_slot(const TiaOwner *owner, const char *name)
{
	guint index;
	return owner && owner->stages[TIA_ALL_IMPORTED] &&
	       g_array_binary_search(owner->stages[TIA_ALL_IMPORTED], &(TiaSlot){.name = name},
				     tia_slot_compare, &index);
}

static gboolean has_differing_entry(const TiaOwner *was, const TiaOwner *now)
{
	for (TiaSlotPair pair = {0};
	     tia_next_slot_pair(was->stages[TIA_ALL_IMPORTED],
				now ? now->stages[TIA_ALL_IMPORTED] : NULL, &pair);)
		if (tia_slot_pair_differs(&pair) &&
		    !(pair.slots[0] && pair.slots[1] && pair.slots[0]->flags & TIA_SLOT_VOLATILE))
			return TRUE;
	return FALSE;
}

/* While none does, an answer can differ only because a test had changed its table. */
static const TiaOwner *find_changed_routes(const TiaSlots *before, const TiaSlots *after)
{
	for (guint i = 0; i < before->list->len; i++) {
		const TiaOwner *was = before->list->pdata[i];
		if (*was->name == TIA_OWNER_TABLE && has_slot(was, TIA_ENTRY_OF_ASKERS) &&
		    has_differing_entry(was, g_hash_table_lookup(after->owners, was->name)))
			return was;
	}
	return NULL;
}

static const TiaCause *changed_answer(TiaMarking *marking, const TiaFact *question,
				      const TiaOwner *changed)
{
	const char *global, *text = strchr(question->key, ' ');
	g_autofree char *path = tia_touched_path(changed->name + 1, &global);
	tia_budget_hold(marking->budget, TIA_BYTES_PER_CAUSE);
	/* A reason can be published, so it does not quote the path of a request. */
	return tia_cause_new(marking->causes, NULL, path, 0, "%s",
			     tia_token_find(question->key) || !text
				     ? "the routes differ, and the note withholds which ones this "
				       "test asked for; " TIA_KEY_HINT
			     : g_str_has_prefix(text, " name ") || g_str_has_prefix(text, " view ")
				     ? "a name that this test reversed now gives another path"
				     : "a path that this test requested now resolves otherwise");
}

static void judge_questions(TiaMarking *marking, const TiaSlots *slots)
{
	const TiaOwner *changed = find_changed_routes(marking->state.slots, slots);
	const TiaOwner *failed = g_hash_table_lookup(slots->owners, TIA_FAILED_QUESTIONS);
	guint count = 0;
	for (guint i = 0; changed && i < marking->map->facts->len; i++)
		count += tia_map_fact(marking->map, i)->kind == TIA_FACT_QUESTION;
	g_autofree char *end = g_strdup_printf("of %u", count);
	for (guint i = 0, number = 0; changed && i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind != TIA_FACT_QUESTION)
			continue;
		g_autofree char *name = g_strdup_printf("%u", number++);
		if (!has_slot(failed, end) || has_slot(failed, name))
			tia_mark_relation(marking, fact->kind, fact->key,
					  tia_hit(changed_answer(marking, fact, changed)));
	}
}

/* A test has imported its module since the last survey, which therefore lacks it. */
static void judge_unknown_tables(TiaMarking *marking)
{
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		/* A colon at the very end is TIA_KEPT_BY_LIBRARY. */
		const char *colon =
			fact->kind == TIA_FACT_ENTRY && *fact->key
				? g_strrstr_len(fact->key, (gssize)strlen(fact->key) - 1, ":")
				: NULL;
		if (!colon)
			continue;
		g_autofree char *owner = g_strdup_printf("%c%.*s", TIA_OWNER_TABLE,
							 (int)(colon - fact->key), fact->key);
		if (!g_hash_table_contains(marking->state.slots->owners, owner))
			tia_mark_relation(marking, fact->kind, fact->key,
					  tia_hit(marking->state.need));
	}
}

void tia_rule_tables(TiaMarking *marking, const TiaSlots *slots)
{
	judge_questions(marking, slots);
	judge_unknown_tables(marking);
}
