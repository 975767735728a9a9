#ifndef TIA_RUN_SURVEY_H
#define TIA_RUN_SURVEY_H

/*
 * A survey finds out what importing a tree builds, by having pytest collect it. The answer is
 * cached.
 */

#include "run/sample.h"

/* Lets selection ask for a survey. Without this, what needs one stays undecided. */
void tia_survey_allow(TiaSnapshot *snapshot);

/* The sample for a map that starts afresh, under a new seed. NULL if there is no room for it. */
TiaSample *tia_baseline_new(TiaSnapshot *snapshot);
/* The slots for that map, or NULL. */
GBytes *tia_baseline_finish(TiaSnapshot *snapshot, TiaSample *baseline, const TiaMap *map);

#endif
