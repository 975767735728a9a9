#include "report/yaml.h"

#include <glib.h>

/* JSON's quoting will not do: it leaves characters bare that YAML refuses or reads as line ends. */
char *tia_yaml_quote(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *quoted = g_string_new("\"");
	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);
		if (c == '"' || c == '\\')
			g_string_append_c(quoted, '\\');
		if (c == ' ' || (g_unichar_isgraph(c) && !g_unichar_isspace(c)))
			g_string_append_unichar(quoted, c);
		else
			g_string_append_printf(quoted, "\\U%08x", c);
	}
	return g_string_free(g_string_append_c(quoted, '"'), FALSE);
}
