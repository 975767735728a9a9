#ifndef TIA_RECORDER_STAND_INS_H
#define TIA_RECORDER_STAND_INS_H

/*
 * A library fills its objects with all sorts of things, but hardly with a function of the
 * project's. That is a test's doing, as in FastAPI's dependency_overrides.
 */

#include "recorder/edges.h"

/* If the edge leads to one, or to a dict with one, a digest of what it stands in for. Else 0. */
uint64_t tia_stand_in_at(const TiaHeld *held);

#endif
