#ifndef TIA_COVERAGE_WITHHELD_H
#define TIA_COVERAGE_WITHHELD_H

#include "inputs/database.h"

/*
 * What the tokens in this clone's coverage notes stand for. A token cannot be undone, and the names
 * in a report are found nowhere else, so they are kept in the git directory.
 */

/* An empty table of token -> text, which owns both. */
GHashTable *tia_withheld_new(void);
GHashTable *tia_withheld_load(const TiaDatabase *database);
/* Losing these costs only precision, so it does not fail. The oldest make room. */
void tia_withheld_add(const TiaDatabase *database, GHashTable *fresh);

#endif
