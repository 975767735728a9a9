#ifndef TIA_STORE_PRIVATE_TRACES_H
#define TIA_STORE_PRIVATE_TRACES_H

#include "inputs/snapshot.h"
#include "map/map.h"

/*
 * Takes out of a draft's coverage what the commit does not show: code that is not committed, and
 * contexts with private text. Private settings become a token. `bare` has only the commit's files.
 */
void tia_traces_seal(TiaMap *draft, TiaSnapshot *bare);

/* Gives back the settings that a token stands for, if `known` has them in clear. */
void tia_traces_reveal(TiaMap *map, const TiaMap *known, TiaRepo *repo);

#endif
