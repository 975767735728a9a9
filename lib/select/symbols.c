/* Passes the mark of a global on to all that can read it. */

#include "select/marking.h"

#include <string.h>

static void mark_matching(TiaMarking *marking, const GArray *readers, const char *name,
			  TiaMark mark)
{
	for (guint i = 0; i < readers->len && tia_budget_work(marking->budget, 1); i++) {
		const TiaReader *reader = &g_array_index(readers, TiaReader, i);
		if (!reader->pattern || strchr(name, '*') ||
		    g_pattern_match_simple(reader->pattern, name))
			tia_mark_reader(marking, reader, name, mark);
	}
}

static void mark_names_like(TiaMarking *marking, TiaModule *module, GHashTable *names,
			    const char *pattern, TiaMark mark)
{
	g_autofree gpointer *all = g_hash_table_get_keys_as_array(names, NULL);
	for (gpointer *name = all; *name && tia_budget_work(marking->budget, 1); name++)
		if (g_pattern_match_simple(pattern, *name))
			tia_mark_symbol(marking, module, *name, mark);
}

/* Code can say `.name` of an object that is the module, or its dict of globals. */
static void mark_loose_readers(TiaMarking *marking, const TiaSymbol *symbol, TiaMark mark)
{
	g_autofree char *key = g_strconcat(symbol->module->source->path, ":", symbol->name, NULL);
	gboolean is_named = tia_relation_mark(marking, TIA_FACT_NAMED, key) != NULL;
	const GArray *readers = g_hash_table_lookup(marking->readers.attributes, symbol->name);
	if (readers || strchr(symbol->name, '*'))
		tia_mark_lookup(marking, symbol->module->source->path, TIA_ANY_SPELLED, mark);
	for (guint i = 0; readers && i < readers->len; i++) {
		const TiaReader *reader = &g_array_index(readers, TiaReader, i);
		const TiaUnit *unit = tia_module_unit(reader->module, reader->unit);
		if ((is_named && !reader->in_head && !(reader->flags & TIA_REF_QUOTED)) ||
		    (is_named && reader->flags & TIA_REF_DEFERRED) ||
		    (reader->in_head ? unit->head.flags : unit->body.flags) &
			    (TIA_USE_PEEKS_AT_MODULES | TIA_USE_FINDS_MODULES))
			tia_mark_reader(marking, reader, symbol->name, mark);
	}
}

/* A function that runs has its defaults and its closure at hand, whoever has called it. */
static void mark_own_function(TiaMarking *marking, const TiaSymbol *symbol, TiaMark mark)
{
	const GArray *bindings = tia_source_bindings(symbol->module->source, symbol->name);
	for (guint i = 0; bindings && i < bindings->len; i++) {
		guint unit = g_array_index(bindings, TiaBinding, i).unit;
		if (tia_module_unit(symbol->module, unit)->shape.kind == TIA_UNIT_FUNCTION)
			tia_mark_run(marking, symbol->module, unit, mark);
	}
}

void tia_mark_unbound_names(TiaMarking *marking, TiaModule *module, TiaMark mark)
{
	tia_readers_index(marking);
	g_autofree gpointer *names = g_hash_table_get_keys_as_array(module->symbols, NULL);
	for (gpointer *name = names; *name; name++)
		if (!tia_source_bindings(module->source, *name) && !strchr(*name, '*'))
			tia_mark_symbol(marking, module, *name, mark);
	g_autofree char *start = g_strconcat(module->source->path, ":", NULL);
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if ((fact->kind != TIA_FACT_LOOKUP && fact->kind != TIA_FACT_NAMED) ||
		    !g_str_has_prefix(fact->key, start))
			continue;
		const char *rest = fact->key + strlen(start);
		g_autofree char *name = g_strndup(rest, strcspn(rest, TIA_KEPT_BY_LIBRARY));
		if (!tia_source_bindings(module->source, name))
			tia_mark_symbol(marking, module, name, mark);
	}
}

void tia_spread_symbol(TiaMarking *marking, TiaSymbol *symbol)
{
	TiaModule *module = symbol->module;
	const char *name = symbol->name;
	TiaMark mark = tia_mark_only(symbol->mark, symbol->unspread);
	symbol->unspread = 0;
	mark_matching(marking, symbol->readers, name, mark);
	mark_own_function(marking, symbol, mark);
	if (strchr(name, '*')) {
		mark_names_like(marking, module, module->symbols, name, mark);
		mark_names_like(marking, module, module->source->bindings, name, mark);
	}
	if (g_str_equal(name, "__getattr__"))
		tia_mark_unbound_names(marking, module, tia_mark_only(mark, TIA_HIT));
	for (guint i = 0; i < module->star_importers->len; i++) {
		TiaModule *importer = module->star_importers->pdata[i];
		if (mark.mask & TIA_HIT && !marking->is_among_tests)
			tia_doubt_module(marking, importer, mark.cause);
		if (!marking->is_among_tests && tia_is_surveyed(marking, importer))
			continue;
		if (g_str_equal(name, "__all__"))
			mark_names_like(marking, importer, module->source->bindings, "*", mark);
		else
			tia_mark_symbol(marking, importer, name, mark);
	}
	mark_matching(marking, module->readers, name, mark);
	/* What tests leave in their own file is for the code that names it. */
	if (!marking->is_among_tests || !(module->flags & TIA_FILE_TESTS))
		mark_matching(marking, marking->readers.unreadable, name, mark);
	const char *path = module->source->path;
	tia_mark_relation(marking, TIA_FACT_HOLDS, path, mark);
	tia_mark_relation(marking, TIA_FACT_MENTION, name, mark);
	tia_mark_lookup(marking, path, name, mark);
	tia_mark_lookup(marking, path, "__dict__", mark);
	mark_loose_readers(marking, symbol, mark);
	tia_rule_pytest_name(marking, symbol, mark);
}
