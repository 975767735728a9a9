#ifndef TIA_SOURCE_TOKENS_H
#define TIA_SOURCE_TOKENS_H

#include <glib.h>
#include <string.h>

/*
 * Python and Cython as logical lines of tokens. Unlike an outline, this keeps the text of strings,
 * and it takes any input: Cython, a doctest, a file in another encoding or with a syntax error.
 */

typedef enum {
	TIA_TOKEN_END, /* follows the last token of a line */
	TIA_TOKEN_WORD,
	TIA_TOKEN_STRING,
	TIA_TOKEN_SIGN, /* one character */
} TiaTokenKind;

typedef struct {
	TiaTokenKind kind;
	guint line;	  /* from 1 */
	const char *text; /* in the source; of a string, what is between the quotes */
	guint length;
	guint prefix; /* how many bytes of a string come before `text` */
} TiaToken;

typedef struct {
	GArray *tokens; /* TiaToken: the current logical line */
	guint indent;	/* of that line, in bytes */
	const char *at;
	const char *end;
	guint line;
} TiaLexer;

/* Borrows `source`. */
void tia_lexer_init(TiaLexer *lexer, const char *source, gsize length);
void tia_lexer_clear(TiaLexer *lexer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TiaLexer, tia_lexer_clear)

/* The tokens of the next logical line, valid until the next call. NULL at the end of the source. */
const TiaToken *tia_lexer_next(TiaLexer *lexer);

/* Whether a token is this word or sign. */
static inline gboolean tia_token_is(const TiaToken *token, const char *text)
{
	return token->kind != TIA_TOKEN_STRING && token->length == strlen(text) &&
	       memcmp(token->text, text, token->length) == 0;
}

gboolean tia_token_is_any(const TiaToken *token, const char *const *texts);

static inline gboolean tia_is_word_character(char c)
{
	return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}

#endif
