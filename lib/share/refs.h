#ifndef TIA_SHARE_REFS_H
#define TIA_SHARE_REFS_H

/* The refs that travel between clones. */

#include <glib.h>
#include <string.h>

#define TIA_SHARED_REFS "refs/notes/tia/", "refs/notes/tia-coverage/"
/* Holds what has been fetched and is yet to be merged. */
#define TIA_SIDE_REFS "refs/tia/"

/* Whether its notes say how tests are split into shards. No profile has an "@" in its name. */
static inline gboolean tia_ref_holds_splits(const char *ref)
{
	return strchr(ref, '@') != NULL;
}

#endif
