#ifndef TIA_BASE_STRINGS_H
#define TIA_BASE_STRINGS_H

#include <glib.h>

/* A NULL-terminated list of strings, in place. */
#define TIA_STRV(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline const char *tia_plural(guint64 count)
{
	return count == 1 ? "" : "s";
}

#endif
