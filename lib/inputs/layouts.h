#ifndef TIA_INPUTS_LAYOUTS_H
#define TIA_INPUTS_LAYOUTS_H

#include "inputs/snapshot.h"
#include "map/map.h"

/* Where the blocks that traces name lie in the files of a snapshot. */

/* Any other file is one block, which each edit replaces. */
gboolean tia_layout_has_outline(const char *path);
/* Borrowed. NULL if there is no such file. */
const TiaLayout *tia_snapshot_layout(TiaSnapshot *snapshot, const char *path);
/* The block that a trace of arcs is in, or NULL. */
const TiaBlock *tia_snapshot_block(TiaSnapshot *snapshot, const TiaTrace *arcs);

/* Takes out of a map's traces what names a block or a file that the snapshot lacks. */
void tia_traces_drop_moved(TiaMap *map, TiaSnapshot *snapshot);

#endif
