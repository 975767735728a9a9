#ifndef TIA_RUN_RED_H
#define TIA_RUN_RED_H

#include "run/recording.h"
#include "run/shard.h"

/*
 * Keeps a failed run failed, until a run passes that could have shown the same failure. See
 * map/red.h.
 */

/* How a run of pytest went, as a whole. */
typedef struct {
	const TiaRecording *recording;
	TiaDigest options;     /* see TIA_VERDICT_OPTIONS */
	const TiaShard *shard; /* or NULL */
	gboolean is_green;
	gboolean has_failed_whole; /* for more than its failed tests */
	gboolean has_searched;	   /* it collected all that it was free to */
	gboolean is_thorough;	   /* it ran all that was due, and the user left nothing out */
	gboolean is_whole;	   /* and that was every test */
	gboolean was_selective;	   /* git tia left tests out */
	gboolean has_pruned;  /* it or the user left out whole files, which were not imported */
	gboolean is_replay;   /* of a tia_red_sequence() */
	gboolean is_reversed; /* to compare with a run in order, which has judged the tests */
} TiaVerdict;

/*
 * Updates the red runs of `map`, which is what is known after the run. `before` (may be NULL) is
 * what still held before it. A test stays failed if it has now passed with nothing changed, but
 * without the tests that ran before it when it failed. Returns the ids of such tests, borrowed from
 * `map`.
 */
GPtrArray *tia_red_conclude(TiaMap *map, const TiaMap *before, const TiaVerdict *verdict);

/*
 * An order in which to run those tests again, each after the tests that ran before it when it
 * failed. The ids are borrowed from `map`.
 */
GPtrArray *tia_red_sequence(const TiaMap *map, const GPtrArray *doubted);

#endif
