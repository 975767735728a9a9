#ifndef TIA_MAP_RED_H
#define TIA_MAP_RED_H

#include "map/map.h"

/* The failed runs that a map remembers, so that a smaller run which passes does not undo them. */

#define TIA_RED_CAUSE "pytest failed the run as a whole last time"

/* Whether it bears on a run with these options; see TIA_VERDICT_OPTIONS. */
gboolean tia_red_applies(const TiaRedRun *red, TiaDigest options);

gboolean tia_map_has_failure(const TiaMap *map);
/* Whether it has a failed test, or a run that is not made good. */
gboolean tia_map_is_red(const TiaMap *map);

/* The last run in which a test failed, or NULL. */
const TiaRedRun *tia_red_of_test(const TiaMap *map, const char *id);

/* Adds those of `from` that `to` has neither seen nor made good. */
void tia_reds_merge(TiaMap *to, const TiaMap *from);

/* Drops the tests that a map no longer has, and the runs whose failed tests have passed. */
void tia_reds_prune(TiaMap *map);

/* `ids` gives new ids for old ones. They must live as long as the map. */
void tia_reds_rename(TiaMap *map, GHashTable *ids);

#endif
