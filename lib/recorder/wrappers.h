#ifndef TIA_RECORDER_WRAPPERS_H
#define TIA_RECORDER_WRAPPERS_H

/*
 * A decorator's wrapper may answer from a cache. If nothing else holds the function inside it, then
 * whoever gets such a result has started the wrapper, and that counts as a start of the function.
 */

#include "recorder/stack.h"

/* For a start of code that a followed wrapper has. Other functions can have the same code. */
void tia_wrapper_starts(const TiaCall *call);

extern const PyMethodDef tia_wrapper_methods[];

#endif
