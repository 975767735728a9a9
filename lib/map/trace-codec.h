#ifndef TIA_MAP_TRACE_CODEC_H
#define TIA_MAP_TRACE_CODEC_H

#include "map/map.h"
#include "source/pack.h"

/* The part of a stored map that has its coverage. See git-tia-map(5). */

void tia_traces_pack(TiaPacker *packer, const TiaMap *map);
/* The map has its files and tests already. Unless it `is_local`, all paths have to be among those.
 */
void tia_traces_unpack(TiaUnpacker *in, TiaMap *map, gboolean is_local);

#endif
