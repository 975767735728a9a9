#ifndef TIA_COVERAGE_SHOWN_H
#define TIA_COVERAGE_SHOWN_H

#include "git/tree.h"
#include "map/map.h"

/*
 * How much of a test's name a commit shows. A report does not say where a name came from, so it is
 * private unless the commit spells it, or a recorded map has seen that nothing private went in.
 */
typedef struct TiaShown TiaShown;

/* Borrows its arguments. `map` may be NULL. */
TiaShown *tia_shown_new(TiaRepo *repo, const TiaTree *commit, const TiaMap *map);
void tia_shown_free(TiaShown *shown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaShown, tia_shown_free)

/* The length of the whole id, of all before its parameters, of its path, or 0. */
gsize tia_shown_length(TiaShown *shown, const char *id);

#endif
