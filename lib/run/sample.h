#ifndef TIA_RUN_SAMPLE_H
#define TIA_RUN_SAMPLE_H

/*
 * A sample of the slots: pytest collects all tests, and then forks of it digest what the imports
 * have built. git_tia/survey.py is the other side.
 */

#include "base/json.h"
#include "inputs/snapshot.h"
#include "run/recording.h"

typedef struct TiaSample TiaSample;

/* NULL if there is no room for its files. It borrows `snapshot`, which has to be of a work tree. */
TiaSample *tia_sample_new(TiaSnapshot *snapshot, guint32 seed);
void tia_sample_free(TiaSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSample, tia_sample_free)

/* Starts a pytest that only collects. Returns FALSE if it did not get through that. */
gboolean tia_sample_take(TiaSample *sample);
/* In place of that, has a run of tests take the sample. That run must collect all tests. */
void tia_sample_join(TiaSample *sample, json_t *job);
/* Whether that run has refused, since it would build other slots. It has then imported nothing. */
gboolean tia_sample_was_declined(const TiaSample *sample);

/* Whether a signal ended it, or the user did. */
gboolean tia_sample_was_stopped(const TiaSample *sample);
/*
 * Lets a fork go on to import the modules that the map's tests were the first to import, and with
 * `asks` to answer their questions again.
 */
void tia_sample_continue(TiaSample *sample, const TiaMap *map, gboolean asks);
/* What the collection ran and read. */
TiaRecording *tia_sample_recording(const TiaSample *sample);
/* Waits for the forks, and returns what tia_read_slots() takes. NULL if one has failed. */
GBytes *tia_sample_answer(TiaSample *sample);
guint32 tia_sample_seed(const TiaSample *sample);
/* Whether the user's options keep it from seeing all tests. */
gboolean tia_sample_is_partial(const TiaSample *sample);

#endif
