#include "source/words.h"

#include "base/strings.h"
#include "source/outline.h"
#include "source/tokens.h"

#include <string.h>

static gboolean has_any_prefix(const char *word, const char *const *prefixes)
{
	word += strspn(word, "_");
	for (; *prefixes; prefixes++)
		if (g_str_has_prefix(word, *prefixes))
			return TRUE;
	return FALSE;
}

gboolean tia_word_is_mutator(const char *method)
{
	return has_any_prefix(method,
			      TIA_STRV("add", "append", "clear", "connect", "del", "discard",
				       "extend", "insert", "install", "pop", "push", "put",
				       "register", "remove", "set", "subscribe", "update"));
}

gboolean tia_word_fills_container(const char *method)
{
	return g_strv_contains(
		TIA_STRV("__delitem__", "__iadd__", "__ior__", "__next__", "__setitem__", "add",
			 "append", "appendleft", "clear", "difference_update", "discard", "extend",
			 "extendleft", "insert", "intersection_update", "move_to_end", "pop",
			 "popitem", "popleft", "put", "remove", "reverse", "rotate", "setdefault",
			 "sort", "subtract", "symmetric_difference_update", "update", "write"),
		method);
}

gboolean tia_use_changes_object(const char *tail, guint flags)
{
	if (flags & TIA_REF_MUTATED)
		return TRUE;
	if (!*tail)
		return FALSE;
	const char *method = strrchr(tail, '.') + 1;
	if (flags & TIA_REF_ASSIGNED || !(flags & TIA_REF_CALLED))
		return (flags & TIA_REF_ASSIGNED) != 0;
	/* The last two as in `@app.route("/")` and `app.route("/")(view)`. */
	return flags & (TIA_REF_DISCARDED | TIA_REF_DECORATOR | TIA_REF_RECALLED) ||
	       tia_word_is_mutator(method) || tia_word_fills_container(method);
}

gboolean tia_word_hints_at_a_cache(const char *word)
{
	g_autofree char *lower = g_ascii_strdown(word, -1);
	for (const char *const *hint =
		     TIA_STRV("cache", "memo", "lazy", "once", "reify", "singleton");
	     *hint; hint++)
		if (strstr(lower, *hint))
			return TRUE;
	return FALSE;
}

gboolean tia_words_name_a_cache(const TiaNode *name)
{
	if (!name)
		return FALSE;
	/* What numba or JAX has compiled does not run as Python again, if it ever did. */
	if (tia_node_says_any(name, TIA_STRV("cfunc", "guvectorize", "jit", "njit", "pmap",
					     "register_jitable", "vectorize")))
		return TRUE;
	g_autofree char *word = g_strndup(name->text, name->length);
	return tia_word_hints_at_a_cache(word);
}

/* Returns FALSE where the text stops being that of a name, as at a "%s" or a "{}". */
static gboolean append_pattern(const TiaNode *node, GString *pattern)
{
	node = tia_node_unparenthesized(node);
	if (tia_node_is(node, N_string)) {
		TIA_EACH_CHILD (part, node) {
			if (part->type == N_interpolation)
				g_string_append_c(pattern, '*');
			for (guint i = 0; part->type == N_string_content && i < part->length; i++) {
				if (!tia_is_word_character(part->text[i]))
					return FALSE;
				g_string_append_c(pattern, part->text[i]);
			}
		}
		return TRUE;
	}
	if (tia_node_is(node, N_binary_operator)) {
		const TiaNode *left = tia_node_field(node, F_left);
		if (tia_node_says(left->next, "+"))
			return append_pattern(left, pattern) &&
			       append_pattern(tia_node_field(node, F_right), pattern);
		if (tia_node_says(left->next, "%") && tia_node_is(left, N_string))
			append_pattern(left, pattern);
		return FALSE;
	}
	g_string_append_c(pattern, '*');
	return TRUE;
}

char *tia_words_pattern(const TiaNode *expression)
{
	GString *pattern = g_string_new(NULL);
	if (!append_pattern(expression, pattern) || !pattern->len)
		g_string_append_c(pattern, '*');
	return g_string_free(pattern, FALSE);
}

void tia_words_each(const TiaNode *content, gboolean is_type,
		    void (*found)(const char *word, gpointer data), gpointer data)
{
	const char *end = content->text + content->length;
	gboolean is_dotted_name = TRUE;
	for (const char *c = content->text; c < end; c++)
		is_dotted_name &= tia_is_word_character(*c) || *c == '.' || *c == ':';

	int braces = 0;
	for (const char *c = content->text; c < end;) {
		const char *start = c;
		while (c < end &&
		       (tia_is_word_character(*c) || (is_type && *c == '.' && c > start)))
			c++;
		if (c == start) {
			braces = MAX(0, braces + (*c == '{') - (*c == '}'));
			c++;
		} else if (!g_ascii_isdigit(*start) && (is_type || is_dotted_name || braces)) {
			g_autofree char *word = g_strndup(start, c - start);
			found(word, data);
		}
	}
}

char *tia_words_target(const TiaNode *content)
{
	guint separators = 0;
	for (guint i = 0; i < content->length; i++) {
		gboolean starts_name = !i || !tia_is_word_character(content->text[i - 1]);
		gboolean separates = content->text[i] == '.' || content->text[i] == ':';
		if (separates ? starts_name || i + 1 == content->length
			      : !tia_is_word_character(content->text[i]) ||
					(starts_name && g_ascii_isdigit(content->text[i])))
			return NULL;
		separators += separates;
	}
	return separators
		       ? g_strdelimit(g_strdup_printf("@%.*s", (int)content->length, content->text),
				      ":", '.')
		       : NULL;
}
