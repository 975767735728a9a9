#ifndef TIA_MAP_CODEC_H
#define TIA_MAP_CODEC_H

#include "map/map.h"

/* The stored form of a map, which git-tia-map(5) describes. */

/* The flags in its header. */
#define TIA_MAP_AWAITS_DISCOVERY 1U
#define TIA_MAP_IS_OUTDATED 2U
#define TIA_MAP_AWAITS_SURVEY 4U
#define TIA_MAP_HAS_SLOTS 8U
#define TIA_MAP_HAS_COVERAGE 16U
/* Durations are stored in ticks. */
#define TIA_MAP_MICROS_PER_TICK 100U
/* Sets nest no deeper, so code may recurse through them. */
#define TIA_MAP_MAX_NESTING 64

GBytes *tia_map_encode(const TiaMap *map);

/*
 * A map of format 1 comes out as outdated. Fails with TIA_ERROR_DAMAGED or TIA_ERROR_NEWER. Only a
 * map that never left this machine
 * (`is_local`) may name a path outside the repository.
 */
TiaMap *tia_map_decode(GBytes *bytes, gboolean is_local, GError **error);

#endif
