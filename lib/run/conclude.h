#ifndef TIA_RUN_CONCLUDE_H
#define TIA_RUN_CONCLUDE_H

#include "run/attempt.h"

typedef struct {
	TiaMap *map;	    /* the caller's to free */
	GPtrArray *doubted; /* likewise; see tia_red_conclude() */
} TiaConclusion;

/* What is known after a run: what it saw, and what still holds of the selection's map. */
TiaConclusion tia_conclude(const TiaSelection *selection, const TiaAttempt *attempt);
/* The same for a second run on the same snapshot. `before` is the map that the first run gave. */
TiaConclusion tia_conclude_again(TiaMap *before, const TiaAttempt *attempt);

#endif
