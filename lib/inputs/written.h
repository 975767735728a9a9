#ifndef TIA_INPUTS_WRITTEN_H
#define TIA_INPUTS_WRITTEN_H

/* Files that were written after a snapshot was taken, as tests do. */

#include "inputs/snapshot.h"

/*
 * Whether a file was written or removed meanwhile, so that no one knows which version the tests
 * saw. `digest` is what the snapshot has for it.
 */
gboolean tia_was_disturbed(const TiaSnapshot *snapshot, const char *path, TiaDigest digest);
/* Whether a fact is about a file, and can differ once that is written. */
gboolean tia_writing_changes(const TiaSnapshot *snapshot, TiaFactKind kind, const char *key);
/* The indices of a map's facts that are about a file which has been written meanwhile. */
GArray *tia_written_facts(const TiaMap *map, const TiaSnapshot *snapshot);

#endif
