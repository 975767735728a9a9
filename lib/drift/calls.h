#ifndef TIA_DRIFT_CALLS_H
#define TIA_DRIFT_CALLS_H

#include "drift/recording.h"

/* Fills an empty recording from the files that the suite's processes have left in `directory`. */
gboolean tia_drift_read_calls(TiaDriftRecording *recording, const char *directory, guint cap,
			      GError **error);

#endif
