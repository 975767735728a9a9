#ifndef TIA_RUN_KEEP_TRACES_H
#define TIA_RUN_KEEP_TRACES_H

#include "run/attempt.h"

/* Before a recording is merged: drops what a part of the suite cannot show of the whole. */
void tia_traces_prepare(const TiaSelection *selection, const TiaAttempt *attempt);

/*
 * After that: notes in `map` whether the command measures coverage by itself, and which lines have
 * yet to be looked for.
 */
void tia_traces_conclude(TiaMap *map, const TiaSelection *selection, const TiaAttempt *attempt);

#endif
