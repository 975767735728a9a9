#ifndef TIA_RECORDING_SURVEY_H
#define TIA_RECORDING_SURVEY_H

/* Finds out what importing a tree builds, by having pytest collect it. */

#include "recording/sample.h"

/* Lets planning ask for that. Without this, what needs a survey stays undecided. */
void tia_survey_allow(TiaLive *live);

/*
 * The state for a map that starts afresh. Two samples show which slots are volatile. They start
 * before the tests, so that they cannot undo what those write, and end after them.
 */
typedef struct TiaBaseline TiaBaseline;

/* NULL if the user has stopped it. */
TiaBaseline *tia_baseline_start(TiaLive *live);
/* The slots for that map, or NULL. */
GBytes *tia_baseline_finish(TiaBaseline *baseline, const TiaMap *map);
void tia_baseline_free(TiaBaseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaBaseline, tia_baseline_free)

#endif
