#include "coverage/logical-lines.h"

#include <stdlib.h>
#include <string.h>

#define TAB_WIDTH 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Python lets f-strings nest no deeper. */
#define MAX_NESTING 150

typedef struct {
	TiaLines *lines;
	gboolean is_python;
	const char *at;
	const char *end;
	guint nesting; /* of strings */
} Scanner;

static gboolean sees(const Scanner *scanner, const char *text)
{
	gsize length = strlen(text);
	return length <= (gsize)(scanner->end - scanner->at) &&
	       memcmp(scanner->at, text, length) == 0;
}

static void step(Scanner *scanner, gsize count, gboolean is_code)
{
	GByteArray *flags = scanner->lines->is_code;
	for (; count && scanner->at < scanner->end; count--) {
		flags->data[flags->len - 1] |= is_code;
		if (*scanner->at++ == '\n')
			g_byte_array_append(flags, &(guint8){0}, 1);
	}
}

static gboolean is_in_word(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c & 0x80;
}

static gboolean skip_comment(Scanner *scanner)
{
	gboolean is_block = !scanner->is_python && sees(scanner, "/*");
	if (!is_block && !sees(scanner, scanner->is_python ? "#" : "//"))
		return FALSE;
	while (scanner->at < scanner->end && !sees(scanner, is_block ? "*/" : "\n"))
		step(scanner, 1, FALSE);
	step(scanner, is_block ? 2 : 0, FALSE);
	return TRUE;
}

static gboolean skip_token(Scanner *scanner);

/* From the "{" in an f-string or a t-string to its "}". */
static void skip_field(Scanner *scanner)
{
	gboolean is_format = FALSE;
	step(scanner, 1, TRUE);
	for (guint depth = 0; scanner->at < scanner->end && (depth || *scanner->at != '}');) {
		char c = *scanner->at;
		is_format |= c == ':' && !depth;
		depth += c == '{' || (!is_format && (c == '(' || c == '['));
		depth -= depth && (c == '}' || (!is_format && (c == ')' || c == ']')));
		if (is_format && !depth)
			step(scanner, 1, TRUE);
		else if (!skip_comment(scanner))
			skip_token(scanner);
	}
	step(scanner, 1, TRUE);
}

static void skip_string(Scanner *scanner, gboolean has_fields)
{
	char quotes[] = {*scanner->at, *scanner->at, *scanner->at, '\0'};
	if (!sees(scanner, quotes))
		quotes[1] = '\0';
	gboolean spans_lines = quotes[1] || *quotes == '`';
	step(scanner, strlen(quotes), TRUE);
	has_fields &= ++scanner->nesting <= MAX_NESTING;
	while (scanner->at < scanner->end && !sees(scanner, quotes) &&
	       (spans_lines || *scanner->at != '\n')) {
		if (has_fields && sees(scanner, "{") && !sees(scanner, "{{"))
			skip_field(scanner);
		else if (has_fields && sees(scanner, "\\{"))
			step(scanner, 1, TRUE);
		else
			step(scanner, 1 + (sees(scanner, "\\") || sees(scanner, "{{")), TRUE);
	}
	scanner->nesting--;
	if (sees(scanner, quotes))
		step(scanner, strlen(quotes), TRUE);
	else
		scanner->lines->is_sound = FALSE;
}

/* A word, a string or one other byte. Returns whether it was a plain string. */
static gboolean skip_token(Scanner *scanner)
{
	const char *start = scanner->at;
	while (scanner->at < scanner->end && is_in_word(*scanner->at))
		step(scanner, 1, TRUE);
	gsize prefix = scanner->at - start;
	gboolean is_quote = sees(scanner, "\"") || sees(scanner, "'") ||
			    (!scanner->is_python && sees(scanner, "`"));
	if (!is_quote || prefix > 2 || strspn(start, "bfrtuBFRTU") < prefix) {
		step(scanner, !prefix, !g_ascii_isspace(*start));
		return FALSE;
	}
	gboolean is_plain = strspn(start, "ruRU") == prefix;
	skip_string(scanner, scanner->is_python && strspn(start, "bruBRU") < prefix);
	return is_plain;
}

/* Returns the column of the next code. */
static guint skip_blanks(Scanner *scanner)
{
	guint column = 0;
	while (scanner->at < scanner->end) {
		char c = *scanner->at;
		if (g_ascii_isspace(c))
			step(scanner, 1, FALSE);
		else if (!skip_comment(scanner))
			break;
		column = c == ' '    ? column + 1
			 : c == '\t' ? (column / TAB_WIDTH + 1) * TAB_WIDTH
				     : 0;
	}
	return column;
}

/* `brackets` are those that are open. Outside Python, braces hold statements. */
static gboolean ends_here(const Scanner *scanner, const GString *brackets)
{
	return scanner->at == scanner->end ||
	       (*scanner->at == '\n' &&
		(!brackets->len ||
		 (!scanner->is_python && brackets->str[brackets->len - 1] == '{')));
}

static void read_logical_line(Scanner *scanner, TiaLogicalLine *line, GString *brackets)
{
	while (!ends_here(scanner, brackets)) {
		char c = *scanner->at;
		if (g_ascii_isspace(c) || sees(scanner, "\\\n")) {
			step(scanner, 1 + (c == '\\'), FALSE);
			continue;
		}
		if (skip_comment(scanner))
			continue;
		line->has_equals |= (c == '=' || c == ';') && !brackets->len;
		if (c == '(' || c == '[' || c == '{')
			g_string_append_c(brackets, c);
		else if ((c == ')' || c == ']' || c == '}') && brackets->len)
			g_string_truncate(brackets, brackets->len - 1);
		line->is_string &= skip_token(scanner);
		line->length = scanner->at - line->text;
	}
	line->last = tia_lines_count(scanner->lines);
}

gboolean tia_is_python(const char *path, const GString *source)
{
	return g_regex_match_simple("\\.py[wx]?\\z", path, G_REGEX_RAW, 0) ||
	       g_regex_match_simple("^#!.*(python|uv run)", source->str, G_REGEX_RAW, 0);
}

TiaLines *tia_lines_new(const GString *source, gboolean is_python)
{
	TiaLines *lines = g_new(TiaLines, 1);
	*lines = (TiaLines){g_array_new(FALSE, FALSE, sizeof(TiaLogicalLine)),
			    g_byte_array_append(g_byte_array_new(), (guint8[]){0, 0}, 2), TRUE};
	Scanner scanner = {lines, is_python, source->str, source->str + source->len, 0};
	step(&scanner, sees(&scanner, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0, FALSE);
	g_autoptr(GString) brackets = g_string_new(NULL);
	for (guint indent; indent = skip_blanks(&scanner), scanner.at < scanner.end;) {
		TiaLogicalLine line = {.text = scanner.at,
				       .first = tia_lines_count(lines),
				       .indent = indent,
				       .is_string = TRUE};
		read_logical_line(&scanner, &line, brackets);
		if (line.length)
			g_array_append_val(lines->logical, line);
	}
	lines->is_sound &= !brackets->len;
	return lines;
}

void tia_lines_free(TiaLines *lines)
{
	g_array_unref(lines->logical);
	g_byte_array_unref(lines->is_code);
	g_free(lines);
}

static int compare_line(const void *key, const void *element)
{
	guint line = *(const guint *)key;
	const TiaLogicalLine *logical = element;
	return (line > logical->last) - (line < logical->first);
}

const TiaLogicalLine *tia_logical_line_at(const TiaLines *lines, guint line)
{
	return lines->logical->len ? bsearch(&line, lines->logical->data, lines->logical->len,
					     sizeof(TiaLogicalLine), compare_line)
				   : NULL;
}
