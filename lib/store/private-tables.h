#ifndef TIA_STORE_PRIVATE_TABLES_H
#define TIA_STORE_PRIVATE_TABLES_H

/* The names and digests of a database's tables are as private as what has gone into them. */

#include "git/key.h"
#include "map/map.h"

/* Call this when the draft's other facts are sealed. */
void tia_tables_seal(TiaMap *draft, const TiaKey *key);
/* What another key has sealed stays so, and then equals nothing. */
void tia_tables_unseal(TiaMap *map, const TiaKey *key);

#endif
