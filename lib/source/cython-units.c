#include "source/cython-units.h"

#include "base/strings.h"
#include "source/tokens.h"

typedef struct {
	GPtrArray *units;
	TiaCythonUnit *top;    /* the unit that started at the margin last */
	TiaCythonUnit *member; /* the method of `top` that is being read, or NULL */
	guint member_indent;   /* of the statements in the class `top`; 0 before the first */
	gboolean is_class;
	gboolean is_block;	/* each line of `top` declares names, as in an enum */
	gboolean is_decorating; /* the last line was a decorator */
} Reader;

static void unit_free(gpointer data)
{
	TiaCythonUnit *unit = data;
	g_hash_table_unref(unit->uses);
	g_ptr_array_unref(unit->binds);
	g_free(unit->label);
	g_free(unit);
}

static TiaCythonUnit *add_unit(Reader *reader, guint line)
{
	TiaCythonUnit *unit = g_new(TiaCythonUnit, 1);
	*unit = (TiaCythonUnit){
		.label = g_strdup(""),
		.binds = g_ptr_array_new_with_free_func(g_free),
		.uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.first_line = line};
	g_ptr_array_add(reader->units, unit);
	return unit;
}

static char *text_of(const char *prefix, const TiaToken *token)
{
	return g_strdup_printf("%s%.*s", prefix, (int)token->length, token->text);
}

static gboolean is_import(const TiaToken *line)
{
	return tia_token_is_any(line, TIA_STRV("import", "cimport", "from", "include"));
}

/* Any word of an f-string may be code. */
static void use_words_of_string(TiaCythonUnit *unit, const TiaToken *string)
{
	if (!memchr(string->text - string->prefix, 'f', string->prefix) &&
	    !memchr(string->text - string->prefix, 'F', string->prefix))
		return;
	for (guint start = 0, end; start < string->length; start = end + 1) {
		for (end = start; end < string->length && tia_is_word_character(string->text[end]);)
			end++;
		TiaToken word = {.text = string->text + start, .length = end - start};
		g_hash_table_add(unit->uses, text_of(".", &word));
	}
}

static void add_line(TiaCythonUnit *unit, const TiaToken *line, guint indent)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "%u", indent);
	gboolean has_uses = !is_import(line);
	for (const TiaToken *token = line; token->kind != TIA_TOKEN_END; token++) {
		/* `* *` is not `**`. */
		gboolean is_joined = token > line && token->kind == TIA_TOKEN_SIGN &&
				     token[-1].kind == TIA_TOKEN_SIGN &&
				     token[-1].text + 1 == token->text;
		g_string_append_printf(text, "%s%u:", is_joined ? "" : " ", token->length);
		g_string_append_len(text, token->text - token->prefix,
				    token->prefix + token->length);
		unit->last_line = token->line;
		unit->has_call |= token->kind == TIA_TOKEN_WORD && tia_token_is(token + 1, "(");
		if (has_uses && token->kind == TIA_TOKEN_WORD)
			g_hash_table_add(
				unit->uses,
				text_of(token > line && tia_token_is(token - 1, ".") ? "." : "",
					token));
		if (token->kind == TIA_TOKEN_STRING)
			use_words_of_string(unit, token);
	}
	unit->digest = tia_digest_mix(unit->digest, tia_digest_bytes(text->str, text->len));
}

static gboolean is_c_declaration(const TiaToken *line)
{
	return tia_token_is_any(line, TIA_STRV("cdef", "cpdef", "ctypedef"));
}

static const TiaToken *find_word(const TiaToken *token, const char *const *words)
{
	for (; token->kind != TIA_TOKEN_END; token++)
		if (tia_token_is_any(token, words))
			return token;
	return NULL;
}

static const TiaToken *class_name(const TiaToken *line)
{
	const TiaToken *word = is_c_declaration(line) || tia_token_is(line, "class")
				       ? find_word(line, TIA_STRV("class"))
				       : NULL;
	return word && word[1].kind == TIA_TOKEN_WORD ? word + 1 : NULL;
}

static const TiaToken *function_name(const TiaToken *line)
{
	gboolean is_c = tia_token_is_any(line, TIA_STRV("cdef", "cpdef"));
	if (!is_c && !tia_token_is(line + tia_token_is(line, "async"), "def"))
		return NULL;
	for (const TiaToken *token = line + 1;
	     token->kind != TIA_TOKEN_END && !tia_token_is(token, "="); token++)
		if (token->kind == TIA_TOKEN_WORD && tia_token_is(token + 1, "(") &&
		    !tia_token_is(token, "inline"))
			/* That would be a variable that points to a function. */
			return is_c && tia_token_is(token + 2, "*") ? NULL : token;
	return NULL;
}

/*
 * Another decorator may keep results or register the function. `profile` and `ufunc` hide its calls
 * from the recorder.
 */
static gboolean is_plain_decorator(const TiaToken *line)
{
	return !find_word(line, TIA_STRV("profile", "ufunc")) &&
	       (tia_token_is_any(line + 1,
				 TIA_STRV("cython", "property", "staticmethod", "classmethod")) ||
		find_word(line, TIA_STRV("setter", "deleter")));
}

/* Binds what `cdef int a = 1, b[3]`, `A, B` or `a: int = 1` declares. */
static void bind_declared(TiaCythonUnit *unit, const TiaToken *token)
{
	int depth = 0;
	gboolean is_in_value = FALSE;
	for (; token->kind != TIA_TOKEN_END; token++) {
		depth += tia_token_is_any(token, TIA_STRV("(", "[", "{")) -
			 tia_token_is_any(token, TIA_STRV(")", "]", "}"));
		if (!depth && tia_token_is_any(token, TIA_STRV("=", ",", ";")))
			is_in_value = tia_token_is(token, "=");
		if (token->kind != TIA_TOKEN_WORD)
			continue;
		gboolean is_last =
			token[1].kind == TIA_TOKEN_END ||
			tia_token_is_any(token + 1, TIA_STRV("=", ",", ":", "[", "(", ")", ";"));
		if (is_in_value ? !depth && tia_token_is(token + 1, "=") : is_last)
			g_ptr_array_add(unit->binds, text_of("", token));
	}
}

static gboolean is_assignment(const TiaToken *token)
{
	while (token->kind == TIA_TOKEN_WORD && tia_token_is(token + 1, ","))
		token += 2;
	return token->kind == TIA_TOKEN_WORD && tia_token_is_any(token + 1, TIA_STRV("=", ":")) &&
	       !tia_token_is_any(token, TIA_STRV("try", "else", "except", "finally"));
}

static void define(TiaCythonUnit *unit, const TiaToken *name, const char *owner)
{
	g_autofree char *prefix = g_strconcat(owner, *owner ? "." : "", NULL);
	g_free(unit->label);
	unit->label = text_of(prefix, name);
	g_ptr_array_add(unit->binds, text_of(*owner ? "." : "", name));
}

static void begin_statement(Reader *reader, const TiaToken *line)
{
	TiaCythonUnit *unit = reader->top;
	const TiaToken *class = class_name(line);
	const TiaToken *function = class ? NULL : function_name(line);
	gboolean is_extern = tia_token_is(line + 1, "extern");
	if ((class || function) && !is_extern) {
		reader->is_class = class != NULL;
		define(unit, class ? class : function, "");
	} else if (line->kind == TIA_TOKEN_STRING && line[1].kind == TIA_TOKEN_END) {
		g_ptr_array_add(unit->binds, g_strdup("__doc__"));
	} else if (!is_extern &&
		   (is_c_declaration(line) || tia_token_is(line, "DEF") || is_assignment(line))) {
		reader->is_block = TRUE;
		bind_declared(unit, line);
		unit->is_global |= find_word(line, TIA_STRV(";")) != NULL;
	} else {
		unit->is_global = TRUE;
	}
}

/* A statement of a class is a method, or else part of the class itself. */
static void begin_member(Reader *reader, const TiaToken *line)
{
	const TiaToken *name = function_name(line);
	if (!reader->is_decorating)
		reader->member =
			name || tia_token_is(line, "@") ? add_unit(reader, line->line) : NULL;
	if (!reader->member)
		return;
	if (name)
		define(reader->member, name, reader->top->label);
	else
		reader->member->is_global |= !tia_token_is(line, "@") || !is_plain_decorator(line);
	/* Python can call such a method, and no event tells of it. */
	if (tia_token_is(line, "cpdef") && find_word(line, TIA_STRV("nogil")))
		reader->member->is_global = TRUE;
	g_hash_table_add(reader->member->uses, g_strdup(reader->top->label));
	/* A method that comes or goes changes what its class does. */
	if (name)
		reader->top->digest = tia_digest_mix(reader->top->digest,
						     tia_digest_string(reader->member->label));
}

static void read_line(Reader *reader, const TiaToken *line, guint indent)
{
	gboolean is_decorator = tia_token_is(line, "@");
	if (!indent || !reader->top) {
		TiaCythonUnit *unit =
			reader->is_decorating ? reader->top : add_unit(reader, line->line);
		*reader = (Reader){.units = reader->units, .top = unit};
		if (is_decorator)
			unit->is_global |= !is_plain_decorator(line);
		else
			begin_statement(reader, line);
	} else if (reader->is_class &&
		   (!reader->member_indent || indent <= reader->member_indent)) {
		reader->member_indent = indent;
		begin_member(reader, line);
	} else if (reader->is_block) {
		bind_declared(reader->top, line);
	}
	reader->is_decorating = is_decorator && indent <= reader->member_indent;
	add_line(reader->member ? reader->member : reader->top, line, indent);
}

GPtrArray *tia_cython_units(const char *source, gsize length)
{
	Reader reader = {.units = g_ptr_array_new_with_free_func(unit_free)};
	g_auto(TiaLexer) lexer;
	tia_lexer_init(&lexer, source, length);
	for (const TiaToken *line; (line = tia_lexer_next(&lexer));)
		read_line(&reader, line, lexer.indent);
	return reader.units;
}
