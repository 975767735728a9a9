#ifndef TIA_RUN_MEASURE_H
#define TIA_RUN_MEASURE_H

/*
 * A run that measures coverage reports that of all tests: the traces of those that it leaves out
 * are added to coverage.py's data. This file has the plan select whatever lacks a trace.
 */

#include "base/json.h"
#include "inputs/pytest-options.h"
#include "inputs/snapshot.h"
#include "run/recording.h"
#include "select/impact.h"

typedef struct {
	TiaSnapshot *snapshot;
	TiaImpact *impact;
	TiaMap *map; /* the impact's, carried to the snapshot, without the lines that moved */
	gboolean is_narrowed; /* the user leaves out some of its tests */
} TiaMeasure;

/* Adds to the impact's plan. NULL if the run will measure no coverage. Borrows its arguments. */
TiaMeasure *tia_measure_new(TiaSnapshot *snapshot, TiaImpact *impact, const TiaMap *evidence);
void tia_measure_free(TiaMeasure *measure);

/* Whether the user or tia.command asks for coverage (1), forbids it (-1), or says nothing (0). */
int tia_measure_wish(const TiaProject *project, const TiaPytestOptions *options);
/* The same, or else what the command did when the map was recorded. */
gboolean tia_measure_is_expected(const TiaProject *project, const TiaPytestOptions *options,
				 const TiaMap *map);

/* Adds to the plan, so that one shard imports what its own tests need. `part` has those. */
void tia_measure_plan_part(const TiaMeasure *measure, const TiaPlan *part);

/* Adds to the orders of a job the traces of what it leaves out. */
void tia_measure_order(const TiaMeasure *measure, const TiaPlan *part, GHashTable *pruned,
		       json_t *orders);

/*
 * Checks the report of a run that has come to its end. `map` is what is known after it. Returns
 * whether that report may differ from a full run's; the plan then has what it takes to mend that.
 */
gboolean tia_measure_confirm(const TiaMeasure *measure, const TiaPlan *part, GHashTable *pruned,
			     const TiaRecording *recording, const TiaMap *map);

#endif
