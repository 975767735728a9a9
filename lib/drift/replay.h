#ifndef TIA_DRIFT_REPLAY_H
#define TIA_DRIFT_REPLAY_H

#include "drift/scratch.h"
#include "drift/stage.h"

/* What stays the same from one replay to the next. It borrows all that it points to. */
typedef struct {
	const TiaProject *project;
	TiaDriftStage *stage;
	const TiaDriftScratch *scratch;
	double timeout;		/* for one call, in seconds */
	guint jobs;		/* the most processes to run at once */
	gboolean marks_numbers; /* floats come beside the digest, and not in it */
	json_t *keepers;	/* if set, answers say what ran: see reach.py */
} TiaDriftReplayer;

/*
 * An answer has a status: "done", "fatal" (a hang or a crash), "skipped" (after too many of those),
 * "missing" (no such function) or "unusable" (the arguments or the outcome cannot be handled). The
 * first two have an outcome: a digest, and perhaps numbers.
 */
typedef struct {
	GPtrArray *answers; /* a JSON object for each input */
	json_t *imports;    /* module -> its answer, which has a "problem" if importing it failed */
} TiaDriftReplay;

/* Replays TiaDriftInput values. With `explains`, answers also have a "call" and "parts" to show. */
TiaDriftReplay *tia_drift_replay(const TiaDriftReplayer *replayer, TiaDriftSide side,
				 const GArray *inputs, gboolean explains, GError **error);
void tia_drift_replay_free(TiaDriftReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaDriftReplay, tia_drift_replay_free)

gboolean tia_drift_has_status(const json_t *answer, const char *status);

#endif
