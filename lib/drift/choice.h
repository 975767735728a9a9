#ifndef TIA_DRIFT_CHOICE_H
#define TIA_DRIFT_CHOICE_H

#include "drift/changes.h"
#include "drift/stage.h"

/* How the two versions of a stage differ. */
TiaDriftChanges *tia_drift_changes_of(const TiaDriftStage *stage, GError **error);

/*
 * The recorded inputs that can reach the changes, as an array of TiaDriftInput. `before` and
 * `after` are the stage's commits; `after` is NULL for the work tree.
 */
GArray *tia_drift_choose(TiaProject *project, const TiaDriftStage *stage,
			 const TiaDriftChanges *changes, const char *before, const char *after,
			 GError **error);

/* How many of these inputs run a function. */
guint tia_drift_count_reaching(const TiaDriftRecording *recording, const GArray *inputs,
			       const char *place);

#endif
