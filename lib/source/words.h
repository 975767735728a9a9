#ifndef TIA_SOURCE_WORDS_H
#define TIA_SOURCE_WORDS_H

#include "source/syntax.h"

/*
 * What names and string literals give away about code, by convention. A spelling is only ever a
 * reason to run more tests: that a word is none of these proves nothing.
 */

/* A method that changes its object, such as "append" or "set_level". */
gboolean tia_word_is_mutator(const char *method);
/* One of those that the built-in containers and files have, which is no other attribute's name. */
gboolean tia_word_fills_container(const char *method);
gboolean tia_word_hints_at_a_cache(const char *word);
/* Whether using the attributes in `tail` this way is likely to change their object. */
gboolean tia_use_changes_object(const char *tail, guint flags);

/* Accepts NULL. */
gboolean tia_words_name_a_cache(const TiaNode *name);

/* The strings that an expression can evaluate to, with "*" for what is unknown. */
char *tia_words_pattern(const TiaNode *expression);

/*
 * Calls `found` for each name in a string's content that could be looked up: all of a dotted name,
 * and those in a template's braces. In a type, every dotted name counts, as a whole.
 */
void tia_words_each(const TiaNode *content, gboolean is_type,
		    void (*found)(const char *word, gpointer data), gpointer data);

/* The chain "@a.b.c" for a string that reads "a.b.c" or "a.b:c"; else NULL. */
char *tia_words_target(const TiaNode *content);

#endif
