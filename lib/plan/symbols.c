/* Passes the mark of a global on to all that can read it. */

#include "plan/analysis.h"

#include "plan/lore.h"

#include <string.h>

static void mark_matching(TiaImpact *impact, const GArray *readers, const char *name, TiaMark mark)
{
	for (guint i = 0; i < readers->len && tia_budget_work(impact->budget, 1); i++) {
		const TiaReader *reader = &g_array_index(readers, TiaReader, i);
		if (!reader->pattern || strchr(name, '*') ||
		    g_pattern_match_simple(reader->pattern, name))
			tia_mark_reader(impact, reader, name, mark);
	}
}

static void mark_names_like(TiaImpact *impact, TiaModule *module, GHashTable *names,
			    const char *pattern, TiaMark mark)
{
	g_autofree gpointer *all = g_hash_table_get_keys_as_array(names, NULL);
	for (gpointer *name = all; *name && tia_budget_work(impact->budget, 1); name++)
		if (g_pattern_match_simple(pattern, *name))
			tia_mark_symbol(impact, module, *name, mark);
}

/* A library may find one of its subclasses by name, as in ForeignKey("User"). */
static gboolean is_open_class(const TiaSymbol *symbol)
{
	const GArray *bindings = tia_source_bindings(symbol->module->source, symbol->name);
	return bindings &&
	       symbol->module->definitions[g_array_index(bindings, TiaBinding, bindings->len - 1)
						   .unit]
			       .local &
		       TIA_IS_OPEN;
}

static void mark_loose_readers(TiaImpact *impact, const TiaSymbol *symbol, const TiaCause *cause)
{
	const char *name = symbol->name;
	const GArray *readers = g_hash_table_lookup(impact->attributes, name);
	for (guint i = 0; readers && i < readers->len; i++) {
		const TiaReader *reader = &g_array_index(readers, TiaReader, i);
		if (!reader->is_loose)
			continue;
		const TiaUnit *unit = tia_module_unit(reader->module, reader->unit);
		if ((reader->in_head ? unit->head.flags : unit->body.flags) &
			    TIA_USE_PEEKS_AT_MODULES &&
		    !impact->rules->trust_dynamic)
			tia_mark_reader(impact, reader, name, tia_hit(cause));
		if (reader->in_head && reader->flags & TIA_REF_QUOTED &&
		    unit->shape.parent != TIA_NO_UNIT && is_open_class(symbol))
			tia_mark_reader(impact, reader, name, tia_hit(cause));
		tia_watches_add_globals(impact->watches, cause);
		tia_mark_run(impact, reader->module, reader->unit,
			     (TiaMark){TIA_NAMES_CHANGED_GLOBAL, NULL});
		if (reader->in_head)
			tia_mark_definition(impact, reader->module, reader->unit, (TiaMark){0},
					    TIA_NAMES_CHANGED_GLOBAL);
	}
}

static gboolean is_type_variable(const TiaImpact *impact, const TiaSymbol *symbol)
{
	TiaSource *source = symbol->module->source;
	const GArray *bindings = tia_source_bindings(source, symbol->name);
	if (!bindings || bindings->len != 1)
		return FALSE;
	TiaStep object = {TIA_STEP_OBJECT, source, symbol->name,
			  g_array_index(bindings, TiaBinding, 0).unit, NULL};
	return tia_object_is_made_by(impact->program, &object, tia_lore_makes_type_variable);
}

/* Libraries act on the types in a signature, but leave its type variables to type checkers. */
static void mark_readers(TiaImpact *impact, const TiaSymbol *symbol, TiaMark mark)
{
	gboolean is_variable = !(mark.mask & TIA_GONE) && is_type_variable(impact, symbol);
	for (guint i = 0; i < symbol->readers->len; i++) {
		const TiaReader *reader = &g_array_index(symbol->readers, TiaReader, i);
		if (is_variable && reader->flags & TIA_REF_ANNOTATION && !reader->in_head)
			tia_mark_run(
				impact, reader->module, reader->unit,
				(TiaMark){mark.mask & TIA_HIT ? TIA_HOLDS_CLASS : 0, mark.cause});
		else
			tia_mark_reader(impact, reader, symbol->name, mark);
	}
}

void tia_mark_unbound_names(TiaImpact *impact, TiaModule *module, TiaMark mark)
{
	tia_readers_index(impact);
	g_autofree gpointer *names = g_hash_table_get_keys_as_array(module->symbols, NULL);
	for (gpointer *name = names; *name; name++)
		if (!tia_source_bindings(module->source, *name) && !strchr(*name, '*'))
			tia_mark_symbol(impact, module, *name, mark);
}

void tia_spread_symbol(TiaImpact *impact, TiaSymbol *symbol)
{
	TiaModule *module = symbol->module;
	const char *name = symbol->name;
	TiaMark mark = tia_mark_only(symbol->mark, symbol->unspread);
	symbol->unspread = 0;
	mark_readers(impact, symbol, mark);
	if (!(mark.mask & (TIA_TAINTS | TIA_GONE)))
		return;

	if (strchr(name, '*')) {
		mark_names_like(impact, module, module->symbols, name, mark);
		mark_names_like(impact, module, module->source->bindings, name, mark);
	}
	if (g_str_equal(name, "__getattr__"))
		tia_mark_unbound_names(impact, module, tia_mark_only(mark, TIA_HIT));
	for (guint i = 0; i < module->star_importers->len; i++) {
		TiaModule *importer = module->star_importers->pdata[i];
		if (g_str_equal(name, "__all__"))
			mark_names_like(impact, importer, module->source->bindings, "*", mark);
		else
			tia_mark_symbol(impact, importer, name, mark);
		if (mark.mask & TIA_HIT && g_str_equal(name, "__all__") && !importer->fragile)
			importer->fragile = mark.cause;
	}
	mark.mask &= TIA_TAINTS;
	mark_matching(impact, module->readers, name, mark);
	/* What tests leave in their own file is for the code that names it. */
	if (!impact->is_among_tests || !(module->flags & TIA_FILE_TESTS))
		mark_matching(impact, impact->unreadable, name, mark);
	tia_mark_relation(impact, TIA_FACT_HOLDS, module->source->path, mark);
	tia_mark_relation(impact, TIA_FACT_MENTION, name, mark);
	if (mark.mask & TIA_HIT)
		mark_loose_readers(impact, symbol, mark.cause);
	tia_rule_pytest_name(impact, symbol, mark);
}
