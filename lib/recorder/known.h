#ifndef TIA_RECORDER_KNOWN_H
#define TIA_RECORDER_KNOWN_H

/* Facts about modules and their functions. A module is named by its path below the import path. */

#include "recorder/callers.h"

typedef struct {
	TiaOwner owner;
	TiaReach keeps;
	const struct TiaKnownFunction *functions; /* the first of its own, or NULL */
} TiaKnownModule;

TiaKnownModule tia_know_standard(const char *path);
TiaKnownModule tia_know_library(const char *path);
unsigned tia_known_marks(const TiaKnownModule *module, const char *function);

#endif
