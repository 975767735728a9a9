#include "report/text.h"

#include "git/colour.h"

#include <string.h>

char *tia_escape_controls(const char *raw)
{
	g_autofree char *text = g_utf8_make_valid(raw, -1);
	GString *escaped = g_string_new(NULL);
	for (const char *at = text; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);
		if (g_unichar_iscntrl(character))
			g_string_append_printf(escaped, "\\x%02x", character);
		else
			g_string_append_unichar(escaped, character);
	}
	return g_string_free(escaped, FALSE);
}

void tia_print_styled(FILE *out, TiaStyle style, const char *format, ...)
{
	static const char *const codes[] = {
		[TIA_HEADLINE] = "1", [TIA_GOOD] = "32", [TIA_BAD] = "31", [TIA_HINT] = "33"};
	va_list values;
	va_start(values, format);
	g_autofree char *raw = g_strdup_vprintf(format, values);
	va_end(values);
	g_autofree char *line = tia_escape_controls(raw);
	if (style != TIA_PLAIN && tia_colour_is_wanted(out))
		fprintf(out, "\033[%sm%s\033[m\n", codes[style], line);
	else
		fprintf(out, "%s\n", line);
}

/* Jansson escapes the control characters below the space only. */
void tia_print_json(FILE *out, const json_t *value, size_t flags)
{
	g_autofree char *text = json_dumps(value, flags);
	const char *start = text ? text : "null";
	for (const char *at = start; *(at += strcspn(at, "\x7f\xc2"));) {
		gunichar character = g_utf8_get_char(at);
		const char *next = g_utf8_next_char(at);
		if (g_unichar_iscntrl(character)) {
			fprintf(out, "%.*s\\u%04x", (int)(at - start), start, character);
			start = next;
		}
		at = next;
	}
	fprintf(out, "%s\n", start);
}

char *tia_format_code(const char *raw)
{
	g_autofree char *text = tia_escape_controls(raw);
	gsize longest = 0;
	for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
		longest = MAX(longest, strspn(at, "`"));
	g_autofree char *fence = g_strnfill(longest + 1, '`');
	const char *gap = longest ? " " : "";
	return g_strconcat(fence, gap, text, gap, fence, NULL);
}

char *tia_format_cell(const char *raw)
{
	g_autoptr(GString) text = g_string_new(NULL);
	for (; *raw; raw++)
		if (*raw == '\\' || *raw == '|')
			g_string_append(text, *raw == '|' ? "\\|" : "\\x5c");
		else
			g_string_append_c(text, *raw);
	return tia_format_code(text->str);
}

char *tia_format_seconds(double seconds)
{
	if (seconds < 0) {
		g_autofree char *amount = tia_format_seconds(-seconds);
		return g_strconcat(g_str_equal(amount, "0.0s") ? "" : "-", amount, NULL);
	}
	guint64 whole = (guint64)seconds;
	if (whole < 60)
		return g_strdup_printf("%.1fs", seconds);
	gboolean has_hours = whole >= 3600;
	guint units = has_hours ? whole / 60 : whole;
	return g_strdup_printf(has_hours ? "%uh %um" : "%um %us", units / 60, units % 60);
}
