#ifndef TIA_RUNNER_CONCLUDE_H
#define TIA_RUNNER_CONCLUDE_H

#include "runner/job.h"
#include "runner/recording.h"

/* The map after a run: what it saw, with what still holds of the selection's. May take
 * recording->map. */
TiaMap *tia_conclude(const TiaSelection *selection, const TiaJob *job, const TiaOptions *options,
		     TiaRecording *recording, int status);

#endif
