#ifndef TIA_DRIFT_SURVEY_H
#define TIA_DRIFT_SURVEY_H

#include "drift/replay.h"

/*
 * Replays a fresh recording against the work tree. It notes what each input runs and how long that
 * takes, and drops the inputs that cannot be replayed. The replayer needs no stage.
 */
gboolean tia_drift_survey(TiaDriftRecording *recording, TiaDriftReplayer replayer, GError **error);

#endif
