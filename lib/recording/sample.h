#ifndef TIA_RECORDING_SAMPLE_H
#define TIA_RECORDING_SAMPLE_H

/*
 * One run of pytest that collects all tests and runs none. It leaves a fork behind, which digests
 * the state once it is told which modules tests import later. git_tia/survey.py is the other side.
 */

#include "map/slots.h"
#include "recording/recording.h"

typedef struct TiaSample TiaSample;

/* NULL if pytest did not start. It borrows `live`, which has to be of a work tree. */
TiaSample *tia_sample_start(TiaLive *live);
void tia_sample_free(TiaSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSample, tia_sample_free)

/* Whether a signal ended it, or the user did. */
gboolean tia_sample_was_stopped(const TiaSample *sample);
/* Whether pytest has come to where it would run the tests. */
gboolean tia_sample_has_fork(const TiaSample *sample);
/* Lets the fork go on, with the modules that a map has as late. */
void tia_sample_continue(TiaSample *sample, const TiaMap *map);
/* What the collection ran and read. */
TiaRecording *tia_sample_recording(const TiaSample *sample);
/* Waits for the fork. NULL if it has failed. */
TiaSlots *tia_sample_slots(TiaSample *sample);
/* Whether the user's options keep it from seeing all tests. */
gboolean tia_sample_is_partial(const TiaSample *sample);

#endif
