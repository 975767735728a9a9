#include "source/outline.h"

void tia_outline_free(TiaOutline *outline)
{
	for (guint i = 0; i < outline->n_units; i++) {
		g_free(outline->units[i].head.refs);
		g_free(outline->units[i].body.refs);
	}
	g_free(outline->units);
	g_string_chunk_free(outline->strings);
	g_free(outline);
}

guint tia_outline_owner(const TiaOutline *outline, guint unit)
{
	do
		unit = outline->units[unit].shape.parent;
	while (unit != TIA_NO_UNIT && outline->units[unit].shape.kind == TIA_UNIT_STATEMENT);
	return unit != TIA_NO_UNIT && outline->units[unit].shape.kind == TIA_UNIT_CLASS
		       ? unit
		       : TIA_NO_UNIT;
}

guint tia_outline_next_member(const TiaOutline *outline, guint class_unit, guint after)
{
	for (guint i = after + 1; class_unit != TIA_NO_UNIT && i < outline->n_units &&
				  outline->units[i].shape.parent != TIA_NO_UNIT;
	     i++)
		if (tia_outline_owner(outline, i) == class_unit)
			return i;
	return TIA_NO_UNIT;
}

char *tia_outline_label(const TiaOutline *outline, guint unit)
{
	const TiaShape *shape = &outline->units[unit].shape;
	if (!*shape->name)
		return shape->kind == TIA_UNIT_OPAQUE
			       ? g_strdup("code that cannot be outlined")
			       : g_strdup_printf("the statement at line %u",
						 outline->units[unit].first_line);
	GString *label = g_string_new(shape->name);
	g_string_replace(label, " ", ", ", 0);
	while (shape->parent != TIA_NO_UNIT) {
		shape = &outline->units[shape->parent].shape;
		if (shape->kind != TIA_UNIT_STATEMENT)
			g_string_prepend(g_string_prepend_c(label, '.'), shape->name);
	}
	return g_string_free(label, FALSE);
}
