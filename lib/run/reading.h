#ifndef TIA_RUN_READING_H
#define TIA_RUN_READING_H

/* The state of the read-*.c files, while they turn the recorder's logs into a map. */

#include "inputs/pytest-options.h"
#include "inputs/snapshot.h"
#include "run/log.h"
#include "run/recording.h"
#include "select/skips.h"
#include "static/graph.h"

typedef struct {
	TiaSnapshot *snapshot;
	const TiaPytestOptions *options;
	TiaRecording *recording;
	TiaMap *map;
	GHashTable *logs;     /* name -> TiaLog */
	const TiaLog *log;    /* the one being read */
	GHashTable *resolved; /* TiaSighting -> TiaDep */
	GHashTable *tests;    /* id -> 1 + its index */
	GArray *session;      /* TiaDep */
	gboolean has_cython;  /* an extension reported its functions */
	TiaGraph *graph;      /* what Cython sources include and cimport; NULL until it is needed */
	GHashTable *compiled; /* the top-level names of the libraries that have loaded C code */
	TiaSkips *skips;      /* NULL until it is needed */
	GHashTable *followed; /* see tia_fillers_flag() */
} TiaReading;

/* A fact with the value that it has now. */
TiaDep tia_read_fact(TiaReading *reading, TiaFactKind kind, const char *key);

#endif
