#ifndef TIA_RUN_RESTART_H
#define TIA_RUN_RESTART_H

/* What the tests of a run have left behind can call for another run. */

#include "run/job.h"
#include "run/recording.h"

/*
 * Collecting a file can fill a cache. Without that file a test fills it, and seems to leave
 * something new. Collecting all files tells the two apart, and costs less than running the cache's
 * readers, unless most tests run anyway. If that is called for, this adds the files to the plan,
 * and returns what was left, as tia_find_new_left_state() does. Otherwise it returns NULL.
 */
GHashTable *tia_restart_doubt(const TiaSelection *selection, const TiaJob *job,
			      const TiaRecording *recording);
/* Adds that to a map, so that later runs which leave the same need not ask again. */
void tia_restart_remember(TiaMap *map, GHashTable *left);

/* Says why pytest starts again. `before` is what tia_plan_causes() gave for the last run. */
void tia_restart_notice(const char *why, const TiaPlan *plan, GHashTable *before);

#endif
