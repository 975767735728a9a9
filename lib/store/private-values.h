#ifndef TIA_STORE_PRIVATE_VALUES_H
#define TIA_STORE_PRIVATE_VALUES_H

/* A value that tests leave in a library's object may be from a private input, such as a PIN. */

#include "git/key.h"
#include "map/map.h"

/* Call this when the draft's other facts, and its slots, are sealed. */
void tia_values_seal(TiaMap *draft, const TiaKey *key);
/* Drops what another key has sealed, which is then taken for new. Returns whether any has gone. */
gboolean tia_values_unseal(TiaMap *map, const TiaKey *key);

#endif
