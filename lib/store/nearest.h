#ifndef TIA_STORE_NEAREST_H
#define TIA_STORE_NEAREST_H

#include "git/notes.h"

/*
 * The annotated commit whose map to go by for `commit`: the nearest among it and its ancestors,
 * else, as in a shallow clone, the one whose files differ least from its own. NULL if there are no
 * notes. The result is borrowed, and may be absent from the repository.
 */
const char *tia_nearest_map(TiaRepo *repo, TiaNotes *notes, const char *commit);

#endif
