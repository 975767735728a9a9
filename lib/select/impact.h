#ifndef TIA_SELECT_IMPACT_H
#define TIA_SELECT_IMPACT_H

#include "map/map.h"
#include "select/heirs.h"
#include "select/inputs.h"
#include "select/plan.h"
#include "select/settings.h"

/* How much of a map still holds for the inputs as they are now. */
typedef struct TiaImpact TiaImpact;

/* Borrows all arguments, which must outlive it. Never fails: what cannot be judged is selected. */
TiaImpact *tia_impact_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings);
void tia_impact_free(TiaImpact *impact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaImpact, tia_impact_free)

/*
 * Adds to the plan what a recording of these inputs shows that changed code does to later
 * tests. `written` has the indices of the map's facts whose files were written meanwhile.
 * Returns whether the tests left a global changed that tests used to leave alone.
 */
gboolean tia_impact_confirm(TiaImpact *impact, const TiaMap *recorded, const GArray *written);

/* Whether the plan lacks a test that can come upon what the recorded ones have newly left. */
gboolean tia_impact_skips_a_reader(const TiaImpact *impact, const TiaMap *recorded);

/* Tests to run and files to collect, though their evidence holds. */
typedef struct {
	const char *reason;
	GHashTable *tests; /* ids, borrowed */
	GHashTable *files; /* paths, likewise */
} TiaWants;

TiaWants tia_wants_new(const char *reason);
void tia_wants_clear(TiaWants *wants);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TiaWants, tia_wants_clear)

/* Adds them to the plan, with all that they need. Returns whether any was not in it. */
gboolean tia_impact_want(TiaImpact *impact, const TiaWants *wants);

/* Adds to `ids` those of the heirs. See tia_find_heirs(), whose `is_kept` this returns. */
gboolean tia_impact_find_heirs(const TiaImpact *impact, const GArray *heirlooms, GHashTable *ids);

/* Whether a run has shown that tables differ, or the rows that tests leave in them. */
gboolean tia_impact_has_other_database(const TiaImpact *impact);

/* Borrowed: the present slots, as a map keeps them, or NULL if they are not known. */
GBytes *tia_impact_slots(const TiaImpact *impact);

/* Borrowed. */
TiaPlan *tia_impact_plan(const TiaImpact *impact);

/*
 * The map for the present inputs: what still holds is carried over, and the affected tests are
 * pending, also those that a setting leaves out.
 */
TiaMap *tia_impact_advance(TiaImpact *impact);

#endif
