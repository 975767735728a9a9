#ifndef TIA_STATIC_MENTIONS_H
#define TIA_STATIC_MENTIONS_H

#include <glib.h>

/* Changes whenever the same source would give other mentions. */
#define TIA_MENTIONS_VERSION 3

/* In a module's name, leading dots count as in Python. */
typedef enum {
	TIA_MENTION_IMPORT = 'i',   /* a module, or a name in one; ".*" ends a star import */
	TIA_MENTION_DOCTEST = 'd',  /* the same, in a doctest */
	TIA_MENTION_STRING = 's',   /* a string that could be such a name, or a command's */
	TIA_MENTION_COMPUTED = 'c', /* any module below this one; "" if none is known */
	TIA_MENTION_FILE = 'f',	    /* the last component of a string that could be a path */
	TIA_MENTION_MARK = 'm',	    /* a pytest marker */
	TIA_MENTION_EXAMPLE = 'e',  /* the text holds doctests */
} TiaMentionKind;

/* Something in a source that may refer to another file. */
typedef struct {
	TiaMentionKind kind;
	guint line;
	const char *name;
} TiaMention;

/* The mentions in a Python or Cython source, packed for storage. */
GBytes *tia_mentions_of_code(const char *source, gsize length);
/* Likewise for the doctests in a text. The result is empty only if there are none. */
GBytes *tia_mentions_of_text(const char *text, gsize length);

/* Steps through them. Start with *offset at 0. The name points into `mentions`. */
gboolean tia_mentions_next(GBytes *mentions, gsize *offset, TiaMention *mention);

#endif
