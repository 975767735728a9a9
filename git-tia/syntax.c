#include "syntax.h"

GPtrArray *syntax_options(const Syntax *syntax)
{
	const GOptionEntry *tables[] = {syntax->options, syntax->shared_options};
	GPtrArray *options = g_ptr_array_new();
	for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
		for (const GOptionEntry *option = tables[i]; option && option->long_name; option++)
			g_ptr_array_add(options, (gpointer)option);
	return options;
}
