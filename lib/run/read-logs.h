#ifndef TIA_RUN_READ_LOGS_H
#define TIA_RUN_READ_LOGS_H

#include "inputs/pytest-options.h"
#include "inputs/snapshot.h"
#include "run/recording.h"

/* Reads the logs in `dir`. All tests come to depend on `variables`. */
TiaRecording *tia_recording_read(TiaSnapshot *snapshot, const char *dir,
				 const TiaPytestOptions *options, const char *const *variables);

#endif
