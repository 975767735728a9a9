#ifndef TIA_SELECT_HEIRS_H
#define TIA_SELECT_HEIRS_H

/*
 * Some code runs only for the first test that needs its result. The later ones are its heirs: they
 * have no coverage of it, and yet one of them runs it once the first is gone.
 */

#include "select/differences.h"

/* A block of a file as it is now. */
typedef struct {
	const char *path;
	guint unit; /* TIA_NO_UNIT for what the module does at import */
	TiaDigest key;
} TiaHeirloom;

/*
 * For each test of the map, whether it may be an heir of any TiaHeirloom in the array; or with
 * NULL, of any cache. Sets *is_kept if one of them is a module, or has run to fill a cache.
 */
gboolean *tia_find_heirs(const TiaDifferences *differences, const GArray *heirlooms,
			 gboolean *is_kept);

#endif
