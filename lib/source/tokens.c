#include "source/tokens.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LONGEST_STRING_PREFIX 2

void tia_lexer_init(TiaLexer *lexer, const char *source, gsize length)
{
	source = length ? source : "";
	*lexer = (TiaLexer){.tokens = g_array_new(FALSE, FALSE, sizeof(TiaToken)),
			    .at = source,
			    .end = source + length,
			    .line = 1};
	if (length >= 3 && memcmp(source, BYTE_ORDER_MARK, 3) == 0)
		lexer->at += 3;
}

void tia_lexer_clear(TiaLexer *lexer)
{
	g_array_unref(lexer->tokens);
}

gboolean tia_token_is_any(const TiaToken *token, const char *const *texts)
{
	for (; *texts; texts++)
		if (tia_token_is(token, *texts))
			return TRUE;
	return FALSE;
}

static char peek(const TiaLexer *lexer, gsize ahead)
{
	return ahead < (gsize)(lexer->end - lexer->at) ? lexer->at[ahead] : '\0';
}

static gboolean is_newline(char c)
{
	return c == '\n' || c == '\r';
}

static gboolean is_quote(char c)
{
	return c == '"' || c == '\'';
}

/* Moves past one character, or past both of a CRLF. */
static void advance(TiaLexer *lexer)
{
	if (lexer->at == lexer->end)
		return;
	lexer->line += is_newline(*lexer->at);
	lexer->at += *lexer->at == '\r' && peek(lexer, 1) == '\n' ? 2 : 1;
}

static gboolean is_at_three(const TiaLexer *lexer, char quote)
{
	return peek(lexer, 0) == quote && peek(lexer, 1) == quote && peek(lexer, 2) == quote;
}

/* An unclosed short string ends with its line, so that one slip hides no more than that. */
static TiaToken read_string(TiaLexer *lexer, const char *start)
{
	char quote = *lexer->at;
	gboolean is_long = is_at_three(lexer, quote);
	lexer->at += is_long ? 3 : 1;
	TiaToken token = {TIA_TOKEN_STRING, lexer->line, lexer->at, 0, lexer->at - start};
	while (lexer->at < lexer->end) {
		char c = *lexer->at;
		if (is_long ? c == quote && is_at_three(lexer, quote) : c == quote || is_newline(c))
			break;
		if (c == '\\')
			lexer->at++;
		advance(lexer);
	}
	token.length = lexer->at - token.text;
	if (peek(lexer, 0) == quote)
		lexer->at += is_long ? 3 : 1;
	return token;
}

static TiaToken read_token(TiaLexer *lexer)
{
	const char *start = lexer->at;
	while (lexer->at < lexer->end && tia_is_word_character(*lexer->at))
		lexer->at++;
	guint length = lexer->at - start;
	if (is_quote(peek(lexer, 0)) && length <= LONGEST_STRING_PREFIX &&
	    (!length || strchr("bcfrtuBFRTU", *start)))
		return read_string(lexer, start);
	if (length)
		return (TiaToken){TIA_TOKEN_WORD, lexer->line, start, length, 0};
	lexer->at++;
	return (TiaToken){TIA_TOKEN_SIGN, lexer->line, start, 1, 0};
}

/* Quotes nested in an f-string can leave a bracket open. These words show that it is closed. */
static gboolean is_at_statement(const TiaLexer *lexer)
{
	TiaLexer ahead = *lexer;
	while (peek(&ahead, 0) == ' ' || peek(&ahead, 0) == '\t')
		ahead.at++;
	if (!g_ascii_islower(peek(&ahead, 0)))
		return FALSE;
	TiaToken word = read_token(&ahead);
	return tia_token_is(&word, "import") || tia_token_is(&word, "def") ||
	       tia_token_is(&word, "class");
}

const TiaToken *tia_lexer_next(TiaLexer *lexer)
{
	GArray *tokens = g_array_set_size(lexer->tokens, 0);
	const char *line_start = lexer->at;
	int depth = 0;
	while (lexer->at < lexer->end) {
		char c = *lexer->at;
		if (is_newline(c)) {
			advance(lexer);
			line_start = lexer->at;
			if (tokens->len && (depth <= 0 || is_at_statement(lexer)))
				break;
		} else if (c == '#') {
			while (lexer->at < lexer->end && !is_newline(*lexer->at))
				lexer->at++;
		} else if (c == '\\' && is_newline(peek(lexer, 1))) {
			lexer->at++;
			advance(lexer);
		} else if (g_ascii_isspace(c)) {
			lexer->at++;
		} else {
			if (!tokens->len)
				lexer->indent = lexer->at - line_start;
			depth += (c == '(' || c == '[' || c == '{') -
				 (c == ')' || c == ']' || c == '}');
			TiaToken token = read_token(lexer);
			g_array_append_val(tokens, token);
		}
	}
	if (!tokens->len)
		return NULL;
	TiaToken end = {TIA_TOKEN_END, lexer->line, "", 0, 0};
	g_array_append_val(tokens, end);
	return &g_array_index(tokens, TiaToken, 0);
}
