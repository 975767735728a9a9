#ifndef TIA_MAP_MERGE_H
#define TIA_MAP_MERGE_H

#include "map/map.h"

/* Which of two results for one test counts. */
typedef enum {
	TIA_MERGE_PEERS, /* a failure counts before a pass, and a pass before no result */
	TIA_MERGE_NEWER, /* the first map's, unless it has none */
	TIA_MERGE_RUN,	 /* the first map's, which comes from a run that began with the second */
} TiaMergeRule;

/* Whether both are of the same files, in the same environment. */
gboolean tia_map_agree(const TiaMap *a, const TiaMap *b);

/* All the evidence of two maps that agree. A file that one has collected has only its tests. */
TiaMap *tia_map_merge(const TiaMap *first, const TiaMap *second, TiaMergeRule rule);

#endif
