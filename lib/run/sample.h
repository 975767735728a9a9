#ifndef TIA_RUN_SAMPLE_H
#define TIA_RUN_SAMPLE_H

/*
 * One start of pytest that collects all tests. It leaves forks behind, which digest the state.
 * git_tia/survey.py is the other side.
 */

#include "base/json.h"
#include "inputs/snapshot.h"
#include "run/recording.h"

typedef struct TiaSample TiaSample;

/* NULL if there is no room for its files. It borrows `snapshot`, which has to be of a work tree. */
TiaSample *tia_sample_new(TiaSnapshot *snapshot, guint32 seed);
void tia_sample_free(TiaSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSample, tia_sample_free)

/* Starts a pytest that runs no test. Returns FALSE if it did not come to where it would. */
gboolean tia_sample_take(TiaSample *sample);
/* In place of that, adds to the orders of a run of tests that collects the same. */
void tia_sample_join(TiaSample *sample, json_t *job);
/* Whether that run has ended before it imported anything, since its state would be another. */
gboolean tia_sample_was_declined(const TiaSample *sample);

/* Whether a signal ended it, or the user did. */
gboolean tia_sample_was_stopped(const TiaSample *sample);
/* Lets the fork go on, with the modules that a map has as late. */
void tia_sample_continue(TiaSample *sample, const TiaMap *map);
/* What the collection ran and read. */
TiaRecording *tia_sample_recording(const TiaSample *sample);
/* Waits for the forks, and returns what tia_read_slots() takes. NULL if one has failed. */
GBytes *tia_sample_answer(TiaSample *sample);
guint32 tia_sample_seed(const TiaSample *sample);
/* Whether the user's options keep it from seeing all tests. */
gboolean tia_sample_is_partial(const TiaSample *sample);

#endif
