#ifndef TIA_RUN_CONCLUDE_H
#define TIA_RUN_CONCLUDE_H

#include "inputs/command.h"
#include "run/job.h"
#include "run/options.h"
#include "run/recording.h"

/* One finished run of pytest. */
typedef struct {
	TiaSnapshot *snapshot;
	const TiaJob *job;
	const TiaPytestOptions *options;
	const TiaRunOptions *run_options;
	TiaRecording *recording;
	TiaEnding ending; /* its status is 0 where a selection came to no test */
} TiaAttempt;

typedef struct {
	TiaMap *map;	    /* the caller's to free */
	GPtrArray *doubted; /* likewise; see tia_red_conclude() */
} TiaConclusion;

/* What is known after a run: what it saw, and what still holds of the selection's map. */
TiaConclusion tia_conclude(const TiaSelection *selection, const TiaAttempt *attempt);
/* The same for a second run on the same snapshot. `before` is the map that the first run gave. */
TiaConclusion tia_conclude_again(TiaMap *before, const TiaAttempt *attempt);

#endif
