#ifndef TIA_RUN_READ_SESSION_H
#define TIA_RUN_READ_SESSION_H

/* What all tests depend on: the interpreter, the libraries and pytest's own settings. */

#include "run/reading.h"

void tia_read_session(TiaReading *reading, const char *const *variables);

#endif
