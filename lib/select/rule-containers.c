/*
 * A container that tests have filled selects the tests that can come to it. The recorder has found
 * each global that holds it, so what else was built from such a global is not affected.
 */

#include "select/marking.h"

/* The recorder does not search the members of a class that lies in another. */
static gboolean is_in_nested_class(const TiaReader *reader)
{
	const TiaOutline *outline = reader->module->source->outline;
	guint owner = tia_outline_owner(outline, reader->unit);
	return owner != TIA_NO_UNIT && tia_outline_owner(outline, owner) != TIA_NO_UNIT;
}

static void mark_users(TiaMarking *marking, TiaSymbol *symbol, TiaMark mark)
{
	TiaMask fresh = tia_mark_add(&symbol->as_container, mark);
	if (!fresh || !tia_budget_work(marking->budget, symbol->readers->len))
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
	tia_spread_symbol(marking, &for_functions);
}

void tia_rule_container(TiaMarking *marking, TiaModule *module, guint unit, TiaMark mark)
{
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	if (shape->kind == TIA_UNIT_CLASS) {
		g_autofree char *class = tia_module_dotted(module, unit);
		tia_mark_relation(marking, TIA_FACT_CLASS, class, mark);
		tia_mark_lookup(marking, class, "__dict__", mark);
		/* To get at the class is not yet to look into it. */
		mark = (TiaMark){tia_seen_as_filled(marking, class, mark.cause), NULL};
	}
	g_auto(GStrv) names = g_strsplit(shape->name, " ", -1);
	for (char **name = names; shape->parent == TIA_NO_UNIT && *name; name++)
		mark_users(marking, tia_module_symbol(marking, module, *name), mark);
}
