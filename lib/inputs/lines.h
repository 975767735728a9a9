#ifndef TIA_INPUTS_LINES_H
#define TIA_INPUTS_LINES_H

#include "inputs/files.h"

/* The value of TIA_FACT_LINE: which code is on a line, for tests that have looked at its number. */
TiaDigest tia_observe_line(TiaFiles *files, const char *key);

#endif
