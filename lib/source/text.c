#include "source/text.h"

#include <string.h>

GString *tia_python_text(const char *source, gsize length)
{
	GString *text = g_string_sized_new(length + 2);
	g_string_append_c(text, '\n');
	gsize start = length >= 3 && memcmp(source, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	for (gsize i = start; i < length; i++)
		if (source[i] != '\r' || i + 1 == length || source[i + 1] != '\n')
			g_string_append_c(text, source[i] == '\r' ? '\n' : source[i]);
	return text;
}

static gboolean convert(GString *text)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		"\\A\\n(?:[ \\t\\f]*(?:#.*)?\\n)??[ \\t\\f]*#.*?coding[:=][ \\t]*([-\\w.]+)",
		text->str, G_REGEX_RAW, 0);
	const char *coding = g_strv_length(parts) > 1 ? g_strdelimit(parts[1], "_", '-') : "utf-8";
	if (g_regex_match_simple("^(utf-?8|ascii)", coding, G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return TRUE;
	/* Only those that keep ASCII as it is, where iconv and Python cannot disagree on syntax. */
	if (!g_regex_match_simple("^(latin-?\\d|iso-?8859-\\d+|(cp|windows-)125\\d|koi8-.)$",
				  coding, G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return FALSE;
	g_autoptr(GString) name = g_string_ascii_down(g_string_new(coding));
	g_string_replace(name, "latin-", "latin", 1);
	gsize length;
	g_autofree char *unicode =
		g_convert(text->str, (gssize)text->len, "UTF-8", name->str, NULL, &length, NULL);
	if (unicode)
		g_string_append_len(g_string_truncate(text, 0), unicode, (gssize)length);
	return unicode != NULL;
}

/* The grammar misplaces the statement after such a line. */
static gboolean has_lone_backslash(const char *text)
{
	for (const char *c = text; (c = strstr(c, "\\\n")); c++) {
		const char *before = c - 1;
		while (*before == ' ' || *before == '\t')
			before--;
		if (*before == '\n')
			return TRUE;
	}
	return FALSE;
}

gboolean tia_python_decode(GString *text)
{
	return (g_str_is_ascii(text->str) || convert(text)) &&
	       g_utf8_validate_len(text->str, text->len, NULL) && !has_lone_backslash(text->str);
}
