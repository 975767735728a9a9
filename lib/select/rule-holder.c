/*
 * A container that tests have filled selects the tests that can come to it. The recorder has found
 * each global that holds it, so what else was built from such a global is not affected.
 */

#include "select/analysis.h"

/* The recorder does not search the members of a class that lies in another. */
static gboolean is_in_nested_class(const TiaReader *reader)
{
	const TiaOutline *outline = reader->module->source->outline;
	guint owner = tia_outline_owner(outline, reader->unit);
	return owner != TIA_NO_UNIT && tia_outline_owner(outline, owner) != TIA_NO_UNIT;
}

static void mark_users(TiaImpact *impact, TiaSymbol *symbol, TiaMark mark)
{
	TiaMask fresh = tia_mark_add(&symbol->as_holder, mark);
	if (!fresh || !tia_budget_work(impact->budget, symbol->readers->len))
		return;
	g_autoptr(GArray) readers = g_array_new(FALSE, FALSE, sizeof(TiaReader));
	for (guint i = 0; i < symbol->readers->len; i++) {
		TiaReader reader = g_array_index(symbol->readers, TiaReader, i);
		if (!is_in_nested_class(&reader))
			reader.flags |= TIA_REF_DEFERRED;
		g_array_append_val(readers, reader);
	}
	TiaSymbol for_functions = {.module = symbol->module,
				   .name = symbol->name,
				   .mark = mark,
				   .unspread = fresh,
				   .readers = readers};
	tia_spread_symbol(impact, &for_functions);
}

void tia_rule_holder(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark)
{
	const TiaOutline *outline = module->source->outline;
	g_auto(GStrv) names = g_strsplit(outline->units[unit].shape.name, " ", -1);
	for (char **name = names; *name; name++)
		mark_users(impact, tia_module_symbol(impact, module, *name), mark);
	for (guint i = unit;
	     i < outline->n_units && (i == unit || outline->units[i].shape.parent != TIA_NO_UNIT);
	     i++) {
		if (outline->units[i].shape.kind != TIA_UNIT_CLASS)
			continue;
		g_autofree char *class = tia_module_dotted(module, i);
		tia_mark_relation(impact, TIA_FACT_CLASS, class, mark);
		tia_mark_lookup(impact, class, "__dict__", mark);
	}
}
