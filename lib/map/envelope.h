#ifndef TIA_MAP_ENVELOPE_H
#define TIA_MAP_ENVELOPE_H

#include <glib.h>

/* The line of text before a stored map: "git-tia-map VERSION LENGTH CHECKSUM TREE". */

#define TIA_MAP_VERSION 2
#define TIA_MAP_MAX_BYTES (512U << 20)

/* `tree` may be NULL. */
GBytes *tia_envelope_seal(GBytes *body, const char *tree);
/* Returns the body once it is known to be whole, and sets *tree to an id or NULL. */
GBytes *tia_envelope_open(GBytes *sealed, char **tree, GError **error);

/* Whether it is of format 1, whose notes held private text and digests that can be guessed. */
gboolean tia_envelope_is_old(GBytes *sealed);
#define TIA_ENVELOPE_OLD "git-tia-map 1 "

#endif
