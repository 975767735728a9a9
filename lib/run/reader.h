#ifndef TIA_RUN_READER_H
#define TIA_RUN_READER_H

/* What the files that turn logs into a map share. Nothing outside lib/run
 * includes this. */

#include "run/log.h"
#include "run/recording.h"
#include "static/graph.h"

typedef struct {
	TiaSnapshot *snapshot;
	const TiaOptions *options;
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
	struct TiaSkips *skips; /* NULL until it is needed */
	GHashTable *followed;	/* see tia_fillers_flag() */
} TiaReading;

/* read-files.c: gives the map the files of the tree and those that ran, with their units. */
void tia_read_files(TiaReading *reading);
/* Whether a file was touched during the run, so that no one knows what the tests saw. */
gboolean tia_was_disturbed(const TiaSnapshot *snapshot, const char *path, TiaDigest digest);
/* Whether a fact is about a file, and can differ once that is written. */
gboolean tia_writing_changes(const TiaSnapshot *snapshot, TiaFactKind kind, const char *key);
/* The indices of a map's facts that are about a file which has been written meanwhile. */
GArray *tia_written_facts(const TiaMap *map, const TiaSnapshot *snapshot);

/* read-dependencies.c */
/* The set that a list of numbers in the current log stands for. */
TiaSetId tia_read_set(TiaReading *reading, const json_t *numbers);
/* A fact with the value that it has now. */
TiaDep tia_read_fact(TiaReading *reading, TiaFactKind kind, const char *key);
/* The indices in the map of the units that are evaluated at a line, at import. */
GArray *tia_units_of_statement(TiaReading *reading, const char *path, guint line);
/* Likewise for the function, or the units that may hold the lambda, that a sighting names. */
GArray *tia_units_of_code(TiaReading *reading, const TiaSighting *sighting);

/* read-skips.c: a TiaRecordFunc, for a map that is otherwise complete. */
void tia_read_skip(const char *type, const json_t *record, gpointer reading);

/* read-session.c */
void tia_read_session(TiaReading *reading, const char *const *variables);

#endif
