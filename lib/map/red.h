#ifndef TIA_MAP_RED_H
#define TIA_MAP_RED_H

#include "map/map.h"

/*
 * A map remembers each red run, one in which pytest failed. Otherwise a later run of fewer tests
 * could pass, and make the failure look fixed.
 */

#define TIA_RED_CAUSE "pytest failed the run as a whole last time"

/* Whether it bears on a run with these options; see TIA_VERDICT_OPTIONS. */
gboolean tia_red_applies(const TiaRedRun *red, TiaDigest options);

gboolean tia_map_has_failure(const TiaMap *map);
/* Whether it has a failed test or a red run. */
gboolean tia_map_is_red(const TiaMap *map);

/* The last run in which a test failed, or NULL. */
const TiaRedRun *tia_red_of_test(const TiaMap *map, const char *id);

/* Adds the red runs of `from`, except those that `to` has already or has seen pass. */
void tia_reds_merge(TiaMap *to, const TiaMap *from);

/* Drops the tests that a map no longer has, and the runs whose failed tests have passed. */
void tia_reds_prune(TiaMap *map);

/* `ids` gives new ids for old ones. They must live as long as the map. */
void tia_reds_rename(TiaMap *map, GHashTable *ids);

#endif
