#ifndef TIA_RECORDER_EVENTS_H
#define TIA_RECORDER_EVENTS_H

/*
 * Has Python tell when watched code starts and ends: through sys.monitoring from 3.12 on, and
 * before that through the hook that evaluates frames. Neither is what debuggers, profilers and
 * coverage.py use. Needs the GIL.
 */

#include <stdbool.h>

bool tia_events_start(void);
/* Returns whether the events have been coming, and makes sure that they do. */
bool tia_events_check(void);

#endif
