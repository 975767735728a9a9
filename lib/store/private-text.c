#include "store/private-text.h"

#include <string.h>

/* Shorter words meet by chance. */
#define MIN_LENGTH 4
/* A shorter value, such as "debug" or "django", is in the names of many a library's variables. */
#define MIN_PART_LENGTH 7

struct TiaText {
	GHashTable *words;  /* in lower case */
	GHashTable *values; /* as they are */
};

/* A text is cut in three ways, since "DB_pw7391" may be taken whole, in two parts or in three. */
typedef enum {
	CUT_NAMES,
	CUT_AT_UNDERSCORES,
	CUT_AT_DIGITS,
} Cut;

static int class_of(char c, Cut cut)
{
	if (g_ascii_isdigit(c))
		return cut == CUT_AT_DIGITS ? 2 : 1;
	return g_ascii_isalpha(c) || (guchar)c >= 0x80 || (c == '_' && cut == CUT_NAMES);
}

/* The next word in lower case, or NULL at the end. */
static char *next_word(const char **text, Cut cut)
{
	const char *start = *text;
	while (*start && !class_of(*start, cut))
		start++;
	for (*text = start; **text && class_of(**text, cut) == class_of(*start, cut);)
		++*text;
	return *start ? g_ascii_strdown(start, *text - start) : NULL;
}

TiaText *tia_text_new(void)
{
	TiaText *words = g_new(TiaText, 1);
	words->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	words->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return words;
}

void tia_text_free(TiaText *words)
{
	g_hash_table_unref(words->words);
	g_hash_table_unref(words->values);
	g_free(words);
}

void tia_text_add(TiaText *words, const char *text)
{
	for (Cut cut = CUT_NAMES; cut <= CUT_AT_DIGITS; cut++) {
		const char *rest = text;
		for (char *word; (word = next_word(&rest, cut));)
			g_hash_table_add(words->words, word);
	}
}

void tia_text_add_value(TiaText *words, const char *value)
{
	tia_text_add(words, value);
	if (*value)
		g_hash_table_add(words->values, g_strdup(value));
}

gboolean tia_text_has(const TiaText *words, const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);
	return g_hash_table_contains(words->words, lower);
}

static gboolean starts_with_name(gpointer value, gpointer unused G_GNUC_UNUSED, gpointer name)
{
	return g_str_has_prefix(value, name) && strchr(".:", ((const char *)value)[strlen(name)]);
}

gboolean tia_text_has_value(const TiaText *words, const char *name)
{
	return tia_text_has(words, name) &&
	       g_hash_table_find(words->values, starts_with_name, (char *)name);
}

gboolean tia_text_is_value(const TiaText *words, const char *text)
{
	return g_hash_table_contains(words->values, text);
}

void tia_text_add_paths(TiaText *words, const TiaText *other)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, other->values);
	for (gpointer value; g_hash_table_iter_next(&each, &value, NULL);)
		if (*(const char *)value == '/')
			tia_text_add(words, value);
}

static gboolean is_part(gpointer value, gpointer unused G_GNUC_UNUSED, gpointer name)
{
	gsize length = strlen(value);
	for (const char *at = name; length >= MIN_PART_LENGTH && *at; at++)
		if (g_ascii_strncasecmp(at, value, length) == 0)
			return TRUE;
	return FALSE;
}

gboolean tia_text_is_part_of(const TiaText *words, const char *name)
{
	return g_hash_table_find(words->values, is_part, (char *)name) != NULL;
}

gboolean tia_text_covers(const TiaText *words, const char *text)
{
	for (;;) {
		g_autofree char *word = next_word(&text, CUT_AT_UNDERSCORES);
		if (!word || !g_hash_table_contains(words->words, word))
			return !word;
	}
}

static gboolean holds_value(const char *text, const char *value)
{
	gsize length = strlen(value);
	for (const char *at = text; (at = strstr(at, value)); at++)
		if (length >= MIN_LENGTH ||
		    ((at == text || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[length])))
			return TRUE;
	return FALSE;
}

gboolean tia_text_occurs_in(const TiaText *words, const char *text, const TiaText *known)
{
	for (Cut cut = CUT_AT_UNDERSCORES; cut <= CUT_AT_DIGITS; cut++)
		for (const char *rest = text; *rest;) {
			g_autofree char *word = next_word(&rest, cut);
			if (word && strlen(word) >= MIN_LENGTH &&
			    g_hash_table_contains(words->words, word) &&
			    !g_hash_table_contains(known->words, word))
				return TRUE;
		}
	GHashTableIter each;
	g_hash_table_iter_init(&each, words->values);
	for (gpointer value; g_hash_table_iter_next(&each, &value, NULL);)
		if (holds_value(text, value) && !tia_text_covers(known, value))
			return TRUE;
	return FALSE;
}
