#ifndef TIA_MAP_TRACES_H
#define TIA_MAP_TRACES_H

#include "map/map.h"

/* The traces of a map. Those that its tests, its files and TiaMeasured name are its roots. */

/* Has a trace, which may be NULL, live as long as the map. Returns it. */
TiaTrace *tia_map_keep_trace(TiaMap *map, TiaTrace *trace);
/* The same for a stale copy of a group. */
TiaTrace *tia_map_outdate_trace(TiaMap *map, TiaTrace *trace);
/* The TiaTrace ** of each root that is set. They are valid until a file or a test is added. */
GPtrArray *tia_map_roots(const TiaMap *map);

/* Whether coverage.py measured the same in the same way, so that their traces can mix. */
gboolean tia_measured_alike(const TiaMeasured *a, const TiaMeasured *b);

/*
 * Takes out each trace that `keeps` rejects, and makes the groups around it stale. The map may be a
 * draft.
 */
void tia_map_filter_traces(TiaMap *map, gboolean (*keeps)(TiaTrace *trace, gpointer data),
			   gpointer data);

/* Adds to the departed arcs those of the roots of `before` that `map` no longer has. */
void tia_map_note_departed(TiaMap *map, const TiaMap *before);

/* Collects all that some traces hold, each once. */
typedef struct {
	const TiaMap *map;    /* whose imports are followed; NULL to follow none */
	GHashTable *seen;     /* the traces so far */
	GPtrArray *arcs;      /* those of them that are TIA_TRACE_ARCS */
	guint n_unknown;      /* how many of those imports have a trace that is missing or stale */
	GHashTable *imported; /* the paths of all of them */
} TiaTraceWalk;

TiaTraceWalk *tia_trace_walk_new(const TiaMap *map);
void tia_trace_walk_free(TiaTraceWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaTraceWalk, tia_trace_walk_free)
/* `trace` may be NULL. */
void tia_trace_walk(TiaTraceWalk *walk, const TiaTrace *trace);
/* All that one run of the map's tests would give. */
void tia_trace_walk_whole(TiaTraceWalk *walk, const TiaMap *map);

/* Whether coverage.py or pytest-cov may take settings from a file of that name. */
gboolean tia_may_set_coverage(const char *path);

/* The trace of the import of a file, or NULL. */
TiaTrace *tia_map_import_trace(const TiaMap *map, const char *path);

#endif
