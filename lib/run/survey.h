#ifndef TIA_RUN_SURVEY_H
#define TIA_RUN_SURVEY_H

/* Finds out what importing a tree builds, by having pytest collect it. */

#include "run/sample.h"

/* Lets planning ask for that. Without this, what needs a survey stays undecided. */
void tia_survey_allow(TiaSnapshot *snapshot);

/* The sample for a map that starts afresh, under a new seed. NULL if there is no room for it. */
TiaSample *tia_baseline_new(TiaSnapshot *snapshot);
/* The slots for that map, or NULL. */
GBytes *tia_baseline_finish(TiaSnapshot *snapshot, TiaSample *baseline, const TiaMap *map);

#endif
