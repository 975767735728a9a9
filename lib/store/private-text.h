#ifndef TIA_STORE_PRIVATE_TEXT_H
#define TIA_STORE_PRIVATE_TEXT_H

#include <glib.h>

/* The words of some texts, for telling whether another text has taken any from them. */
typedef struct TiaText TiaText;

TiaText *tia_text_new(void);
void tia_text_free(TiaText *words);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaText, tia_text_free)

void tia_text_add(TiaText *words, const char *text);
/* The same, and the text also counts as a whole, however short its words are. */
void tia_text_add_value(TiaText *words, const char *value);

/* Whether they have this name, in any case. */
gboolean tia_text_has(const TiaText *words, const char *name);
/* Whether one of their values is this name, or a dotted name that starts with it. */
gboolean tia_text_has_value(const TiaText *words, const char *name);
/* Whether one of their values is just this text. */
gboolean tia_text_is_value(const TiaText *words, const char *text);
/* Adds the words of those values of `other` that are absolute paths. */
void tia_text_add_paths(TiaText *words, const TiaText *other);
/* Whether a name holds one of their longer values, in any case. */
gboolean tia_text_is_part_of(const TiaText *words, const char *name);
/* Whether they have every word of a text. */
gboolean tia_text_covers(const TiaText *words, const char *text);
/*
 * Whether `text` holds one of their values, or one of their words of four characters or more. Words
 * that `known` has do not count.
 */
gboolean tia_text_occurs_in(const TiaText *words, const char *text, const TiaText *known);

#endif
