#ifndef TIA_BASE_LISTS_H
#define TIA_BASE_LISTS_H

/* A table from strings, which it copies, to arrays of pointers, which it borrows. */

#include <glib.h>

GHashTable *tia_lists_new(void);
/* Borrowed. It is added, empty, if need be. */
GPtrArray *tia_lists_at(GHashTable *lists, const char *key);

#endif
