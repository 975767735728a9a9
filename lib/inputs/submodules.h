#ifndef TIA_INPUTS_SUBMODULES_H
#define TIA_INPUTS_SUBMODULES_H

/* A submodule's files are read from disk, which says nothing of a commit that has them otherwise.
 */

#include "inputs/snapshot.h"

/* The paths of the tree's submodules that are checked out with other content. Borrowed. */
const GPtrArray *tia_other_submodules(TiaSnapshot *snapshot);

gboolean tia_is_in_other_submodule(TiaSnapshot *snapshot, const char *path);

#endif
