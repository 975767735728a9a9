#ifndef TIA_STORE_PRIVATE_ORIGINS_H
#define TIA_STORE_PRIVATE_ORIGINS_H

#include "inputs/snapshot.h"
#include "map/map.h"

/*
 * Flags the facts and ids of a map that has just been recorded, by where their text and values came
 * from. That cannot be told later, once the variables and files have changed.
 */
typedef struct {
	TiaSnapshot *snapshot;
	const char *head;	    /* the commit below the work tree */
	const char *const *watched; /* variables that the user has named */
	const TiaMap *before;	    /* a map whose flags on variables may be reused, or NULL */
} TiaOrigins;

void tia_origins_flag(const TiaOrigins *origins, TiaMap *map);

#endif
