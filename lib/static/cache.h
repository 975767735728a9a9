#ifndef TIA_STATIC_CACHE_H
#define TIA_STATIC_CACHE_H

#include "git/tree.h"
#include "inputs/database.h"

/* What one reader has made of files, kept in the database by the id of their content. */
typedef struct TiaCache TiaCache;

/* `reader` names the reader and its version. Borrows both arguments. */
TiaCache *tia_cache_open(TiaDatabase *database, const char *reader);
/* Stores what was put, and forgets old entries once they far outnumber those that were used. */
void tia_cache_close(TiaCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaCache, tia_cache_close)

/* Borrowed. NULL if the file has not been read yet. */
GBytes *tia_cache_get(TiaCache *cache, const TiaTreeEntry *entry);
/* Takes `result`, and returns it borrowed. */
GBytes *tia_cache_put(TiaCache *cache, const TiaTreeEntry *entry, GBytes *result);

#endif
