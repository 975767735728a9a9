#ifndef TIA_RECORDER_INTERCEPT_H
#define TIA_RECORDER_INTERCEPT_H

/* How a program comes into the recorder: as it is loaded, as it forks, and by its calls. */

#include "recorder/guard.h"

/* tia_enter() for a call of the C library, which may be the first sign of a run or of a Python. */
TiaGuard tia_intercept(void);

/* Runs the statement that follows under the guard, if it can be held. */
#define TIA_INTERCEPT()                                                                            \
	for (TiaGuard guard __attribute__((cleanup(tia_leave))) = tia_intercept(); guard.is_held;  \
	     tia_leave(&guard))

#endif
