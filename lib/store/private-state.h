#ifndef TIA_STORE_PRIVATE_STATE_H
#define TIA_STORE_PRIVATE_STATE_H

#include "git/key.h"
#include "map/map.h"

/* Slots have plain digests of all that imports built, from which a secret could be guessed. */

/* Encrypts them, unless the commit shows all that they rest on. The rest of `draft` is sealed. */
void tia_state_seal(TiaMap *draft, const TiaKey *key);
/* Does nothing under another key. */
void tia_state_unseal(TiaMap *map, const TiaKey *key);

#endif
