#ifndef TIA_RUN_RECORDING_H
#define TIA_RUN_RECORDING_H

#include "map/map.h"

/* What the recorder saw in one run. */
typedef struct {
	/* Tests that the run left alone are pending in it, with no reason. */
	TiaMap *map;
	gboolean is_complete;	/* pytest reached its end, so that passes count */
	gboolean has_collected; /* collection reached its end */
	gboolean has_collection_error;
	gboolean is_reordered;	     /* the tests did not run in the order of their collection */
	gboolean lifted_threshold;   /* --cov-fail-under was ignored, since this is one shard */
	gboolean is_below_threshold; /* pytest-cov has failed the run for that */
	gboolean was_untraced;	     /* nothing was left out, since the map has no such coverage */
	gboolean has_idle_cov;	     /* --no-cov has overruled a --cov */
	gboolean has_failed_whole;   /* pytest failed the run for more than its failed tests */
	gboolean has_unproven_skip;  /* of a whole directory or file; see TIA_FILE_UNPROVEN_SKIP */
	GHashTable *turns;    /* for each process, a GPtrArray of the ids that it ran, in order */
	GHashTable *awaiting; /* id -> message, for skips that may wait on another test */
	GPtrArray *uncompilable; /* paths */
	GPtrArray *stale; /* paths of sources that ran from the bytecode of an earlier version */
	guint unfinished; /* tests that were due and have no result */
} TiaRecording;

/* An empty one; see read-logs.h. */
TiaRecording *tia_recording_new(void);
void tia_recording_free(TiaRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaRecording, tia_recording_free)

/* Whether pytest has collected all that it was free to, and has run all that was due. */
static inline gboolean tia_recording_is_finished(const TiaRecording *recording)
{
	return recording->is_complete && recording->has_collected &&
	       !recording->has_collection_error && !recording->unfinished;
}

#endif
