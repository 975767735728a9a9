#include "report/text.h"

void tia_print_line(FILE *out, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *raw = g_strdup_vprintf(format, values);
	va_end(values);
	g_autofree char *text = g_utf8_make_valid(raw, -1);
	g_autoptr(GString) line = g_string_new(NULL);
	for (const char *at = text; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);
		if (g_unichar_iscntrl(character))
			g_string_append_printf(line, "\\x%02x", character);
		else
			g_string_append_unichar(line, character);
	}
	fprintf(out, "%s\n", line->str);
}

char *tia_format_seconds(double seconds)
{
	guint64 whole = (guint64)seconds;
	if (whole < 60)
		return g_strdup_printf("%.1fs", seconds);
	gboolean has_hours = whole >= 3600;
	guint units = has_hours ? whole / 60 : whole;
	return g_strdup_printf(has_hours ? "%uh %um" : "%um %us", units / 60, units % 60);
}
