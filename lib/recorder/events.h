#ifndef TIA_RECORDER_EVENTS_H
#define TIA_RECORDER_EVENTS_H

/*
 * Has Python tell when watched code starts and ends: through sys.monitoring from 3.12 on, and
 * before that through the hook that evaluates frames. Neither is what debuggers, profilers and
 * coverage.py use. Needs the GIL.
 */

#include "recorder/codes.h"

bool tia_events_start(void);
/* With `again`, this turns the events back on that were found needless. */
void tia_events_arm(PyObject *code, TiaCodeRole role, bool again);
/* Returns whether the events have been coming, and makes sure that they do. */
bool tia_events_check(void);

#endif
