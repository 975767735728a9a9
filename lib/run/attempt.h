#ifndef TIA_RUN_ATTEMPT_H
#define TIA_RUN_ATTEMPT_H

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

#endif
