#include "static/mentions.h"

#include "base/path.h"
#include "base/strings.h"
#include "source/tokens.h"

#include <stdlib.h>

#define LONGEST_NAME 255

typedef struct {
	GString *packed;	/* a record for each mention: kind, line, space, name, NUL */
	GHashTable *seen;	/* kind and name */
	TiaMentionKind imports; /* what an import statement counts as */
	guint line_offset;
	GHashTable *meanings; /* name -> the dotted name that an import has last bound it to */
} Scan;

static void scan_code(const Scan *scan, const char *source, gsize length);

static void add(const Scan *scan, TiaMentionKind kind, guint line, const char *name)
{
	const char letter[] = {(char)kind, '\0'};
	/* Python reads identifiers in this normal form. */
	g_autofree char *normal = g_str_is_ascii(name) || kind == TIA_MENTION_FILE
					  ? NULL
					  : g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
	if (g_hash_table_add(scan->seen, g_strconcat(letter, name, NULL)))
		g_string_append_printf(scan->packed, "%c%u %s%c", kind, scan->line_offset + line,
				       normal ? normal : name, '\0');
}

static gboolean is_import_word(const TiaToken *token)
{
	return tia_token_is(token, "import") || tia_token_is(token, "cimport");
}

/* Appends a name like "..a.b", and returns the token after it. */
static const TiaToken *read_dotted(const TiaToken *token, GString *name)
{
	for (gboolean takes_word = TRUE;; token++) {
		gboolean is_dot = tia_token_is(token, ".");
		if (!is_dot &&
		    !(takes_word && token->kind == TIA_TOKEN_WORD && !is_import_word(token)))
			return token;
		g_string_append_len(name, token->text, token->length);
		takes_word = is_dot;
	}
}

/* Reads the names after `import`, each of which follows what `name` holds. */
static const TiaToken *read_imported(const Scan *scan, const TiaToken *token, GString *name)
{
	gsize start = name->len;
	guint line = token->line;
	do {
		token += tia_token_is(token + 1, "(") ? 2 : 1;
		g_string_truncate(name, start);
		if (tia_token_is(token, "*"))
			g_string_append_c(name, '*');
		token = read_dotted(token, name);
		if (name->len > start)
			add(scan, scan->imports, line, name->str);
		gboolean has_alias = tia_token_is(token, "as") && token[1].kind == TIA_TOKEN_WORD;
		g_hash_table_insert(scan->meanings,
				    has_alias ? g_strndup(token[1].text, token[1].length)
					      : g_strdup(name->str + start),
				    g_strdup(name->str));
		token += has_alias ? 2 : 0;
	} while (tia_token_is(token, ","));
	return token;
}

/* Returns the token after what it has read. */
static const TiaToken *read_import(const Scan *scan, const TiaToken *token)
{
	g_autoptr(GString) name = g_string_new(NULL);
	if (is_import_word(token))
		return read_imported(scan, token, name);
	const TiaToken *after = read_dotted(token + 1, name);
	if (!is_import_word(after) || !name->len)
		return token + 1;
	if (!g_str_has_suffix(name->str, "."))
		g_string_append_c(name, '.');
	return read_imported(scan, after, name);
}

/* How much of the start of a string is a dotted name. */
static guint name_length(const TiaToken *string)
{
	guint length = 0;
	while (length < string->length &&
	       (tia_is_word_character(string->text[length]) || string->text[length] == '.'))
		length++;
	return length;
}

/* `import_module("a.b")` is an import, and `import_module("a." + name)` one of anything in a. */
static void read_import_call(const Scan *scan, const TiaToken *argument)
{
	if (argument->kind == TIA_TOKEN_WORD && tia_token_is(argument + 1, "="))
		argument += 2;
	guint length = argument->kind == TIA_TOKEN_STRING ? name_length(argument) : 0;
	g_autofree char *name = g_strndup(argument->text, length);
	gboolean is_literal = length && length == argument->length &&
			      tia_token_is_any(argument + 1, TIA_STRV(",", ")"));
	if (length && *name == '.' && tia_token_is(argument + 1, ",")) {
		const TiaToken *anchor = argument + 2;
		anchor += anchor->kind == TIA_TOKEN_WORD && tia_token_is(anchor + 1, "=") ? 2 : 0;
		if (anchor->kind == TIA_TOKEN_STRING) {
			g_autofree char *relative = g_steal_pointer(&name);
			name = g_strdup_printf("%.*s%s", (int)name_length(anchor), anchor->text,
					       relative);
		}
	}
	if (!is_literal) {
		char *dot = strrchr(name, '.');
		*(dot ? dot + (dot == name || dot[-1] == '.') : name) = '\0';
	}
	add(scan, is_literal ? scan->imports : TIA_MENTION_COMPUTED, argument->line, name);
}

/* "" if no import has bound the word. */
static const char *meaning_of(const Scan *scan, const TiaToken *word)
{
	g_autofree char *name = g_strndup(word->text, word->length);
	const char *meaning = g_hash_table_lookup(scan->meanings, name);
	return meaning ? meaning : "";
}

static void read_call(const Scan *scan, const TiaToken *function)
{
	if (scan->imports != TIA_MENTION_IMPORT)
		return;
	static const char *const importers[] = {"import_module", "__import__", "importorskip",
						"run_module", NULL};
	static const char *const listers[] = {"iter_modules", "walk_packages", NULL};
	const char *dot = strrchr(meaning_of(scan, function), '.');
	const char *original = dot ? dot + 1 : "";
	if (tia_token_is_any(function, importers) || g_strv_contains(importers, original))
		read_import_call(scan, function + 2);
	else if (tia_token_is_any(function, listers) || g_strv_contains(listers, original))
		add(scan, TIA_MENTION_COMPUTED, function->line, "");
}

/* Scans the examples in a text, with every other line left blank. */
static void scan_doctests(const Scan *outer, guint first_line, const char *text, gsize length)
{
	g_autoptr(GString) code = g_string_new(NULL);
	for (const char *line = text, *end = text + length; line < end;) {
		const char *newline = memchr(line, '\n', end - line);
		const char *stop = newline ? newline : end;
		while (line < stop && g_ascii_isspace(*line))
			line++;
		if (stop - line > 3 && (memcmp(line, ">>>", 3) == 0 || memcmp(line, "...", 3) == 0))
			g_string_append_len(code, line + 3, stop - line - 3);
		g_string_append_c(code, '\n');
		line = stop + (newline != NULL);
	}
	Scan scan = {outer->packed, outer->seen, TIA_MENTION_DOCTEST, first_line - 1,
		     outer->meanings};
	scan_code(&scan, code->str, code->len);
}

/* Such code goes to `python -c`, to exec() or into a file. */
static void scan_quoted_code(const Scan *outer, const TiaToken *string)
{
	g_autoptr(GString) code = g_string_new_len(string->text, string->length);
	for (gsize i = 0; i + 1 < code->len; i++)
		if (code->str[i] == '\\' && code->str[i + 1] == 'n')
			code->str[i] = code->str[i + 1] = ';';
	Scan scan = {outer->packed, outer->seen, TIA_MENTION_STRING, string->line - 1,
		     outer->meanings};
	scan_code(&scan, code->str, code->len);
}

static void read_word_of_string(const Scan *scan, guint line, char *word)
{
	const char *file = tia_path_name(word);
	const char *suffix = strrchr(file, '.');
	if (suffix && g_ascii_isalpha(suffix[1]))
		add(scan, TIA_MENTION_FILE, line, file);
	word[strcspn(word, ":")] = '\0';
	for (const char *c = word; *c; c++)
		if (!tia_is_word_character(*c) && *c != '.' && *c != '-')
			return;
	if (tia_is_word_character(*word) && !g_ascii_isdigit(*word))
		add(scan, TIA_MENTION_STRING, line, word);
}

static void read_string(const Scan *scan, const TiaToken *string, gboolean is_docstring)
{
	if (scan->imports != TIA_MENTION_IMPORT)
		return;
	if (g_strstr_len(string->text, string->length, "import ")) {
		if (is_docstring)
			scan_doctests(scan, string->line, string->text, string->length);
		else
			scan_quoted_code(scan, string);
	}
	if (is_docstring || string->length > LONGEST_NAME)
		return;
	/* Of a command line, the program counts, and what `python -m` or a path names. */
	g_autofree char *text = g_strndup(string->text, string->length);
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	gboolean is_module = TRUE;
	for (char **word = words; *word; word++) {
		if (is_module || g_str_has_suffix(*word, ".py"))
			read_word_of_string(scan, string->line, *word);
		is_module = g_str_equal(*word, "-m");
	}
	if (words[0] && words[1] && strchr(tia_path_name(text), '.'))
		add(scan, TIA_MENTION_FILE, string->line, tia_path_name(text));
}

static void add_token(const Scan *scan, TiaMentionKind kind, const TiaToken *token)
{
	g_autofree char *name = g_strndup(token->text, token->length);
	add(scan, kind, token->line, name);
}

static void scan_line(const Scan *scan, const TiaToken *first)
{
	gboolean names_plugins = tia_token_is(first, "pytest_plugins");
	for (const TiaToken *token = first; token->kind != TIA_TOKEN_END;) {
		if (is_import_word(token) || tia_token_is(token, "from")) {
			token = read_import(scan, token);
			continue;
		}
		if (token->kind == TIA_TOKEN_STRING && names_plugins)
			add_token(scan, scan->imports, token);
		else if (token->kind == TIA_TOKEN_STRING)
			read_string(scan, token, token == first && token[1].kind == TIA_TOKEN_END);
		else if (token->kind == TIA_TOKEN_WORD && tia_token_is(token + 1, "(") &&
			 !(token > first && tia_token_is(token - 1, "def")))
			read_call(scan, token);
		else if (tia_token_is(token, "mark") && tia_token_is(token + 1, ".") &&
			 token[2].kind == TIA_TOKEN_WORD)
			add_token(scan, TIA_MENTION_MARK, token + 2);
		token++;
	}
}

static gboolean is_for_type_checkers(const Scan *scan, const TiaToken *token)
{
	if (!tia_token_is(token++, "if") || token->kind != TIA_TOKEN_WORD)
		return FALSE;
	if (tia_token_is(token + 1, "."))
		return tia_token_is(token + 2, "TYPE_CHECKING") && tia_token_is(token + 3, ":") &&
		       g_strv_contains(TIA_STRV("typing", "typing_extensions"),
				       meaning_of(scan, token));
	return tia_token_is(token + 1, ":") &&
	       g_strv_contains(TIA_STRV("typing.TYPE_CHECKING", "typing_extensions.TYPE_CHECKING"),
			       meaning_of(scan, token));
}

static void scan_code(const Scan *scan, const char *source, gsize length)
{
	g_auto(TiaLexer) lexer;
	tia_lexer_init(&lexer, source, length);
	guint dead_beyond = G_MAXUINT;
	for (const TiaToken *line; (line = tia_lexer_next(&lexer));) {
		if (lexer.indent > dead_beyond)
			continue;
		dead_beyond = is_for_type_checkers(scan, line) ? lexer.indent : G_MAXUINT;
		if (dead_beyond == G_MAXUINT)
			scan_line(scan, line);
	}
}

static Scan scan_begin(void)
{
	return (Scan){g_string_new(NULL),
		      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		      TIA_MENTION_IMPORT, 0,
		      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

static GBytes *scan_end(Scan *scan)
{
	g_hash_table_unref(scan->meanings);
	g_hash_table_unref(scan->seen);
	return g_string_free_to_bytes(scan->packed);
}

GBytes *tia_mentions_of_code(const char *source, gsize length)
{
	Scan scan = scan_begin();
	scan_code(&scan, source, length);
	return scan_end(&scan);
}

GBytes *tia_mentions_of_text(const char *text, gsize length)
{
	Scan scan = scan_begin();
	if (length && g_strstr_len(text, (gssize)length, ">>>")) {
		add(&scan, TIA_MENTION_EXAMPLE, 1, "");
		scan_doctests(&scan, 1, text, length);
	}
	return scan_end(&scan);
}

gboolean tia_mentions_next(GBytes *mentions, gsize *offset, TiaMention *mention)
{
	gsize size;
	const char *packed = g_bytes_get_data(mentions, &size);
	if (*offset >= size || packed[size - 1] || !packed[*offset])
		return FALSE;
	const char *record = packed + *offset;
	char *space;
	mention->kind = (TiaMentionKind)*record;
	mention->line = strtoul(record + 1, &space, 10);
	mention->name = space + (*space == ' ');
	*offset += strlen(record) + 1;
	return TRUE;
}
