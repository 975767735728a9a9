#ifndef TIA_RUN_RUN_H
#define TIA_RUN_RUN_H

#include "run/options.h"

typedef struct {
	int status;		  /* pytest's, but 0 where a selection came to no test */
	gboolean was_interrupted; /* or pytest died before its end */
	TiaMap *map;		  /* all that is known now; NULL if nothing is new */
	GPtrArray *failed;	  /* ids of the tests that failed in this run */
	guint ran;		  /* how many tests have a result from it */
	double seconds;		  /* that those took */
	GHashTable *private_ids;  /* those of them that have TIA_TEST_UNSHOWN_ID */
} TiaRun;

/*
 * Runs what a selection of the work tree needs, under the recorder. If it needs nothing, Python is
 * not started. The selection's plan grows if the run shows that more is affected. A failed test
 * that now passes, with nothing changed, runs again after the tests that it failed after. Stores no
 * map.
 */
TiaRun *tia_run(const TiaSelection *selection, const TiaRunOptions *options, GError **error);
/* A run of no test. */
TiaRun *tia_run_new(void);
void tia_run_free(TiaRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaRun, tia_run_free)

/* Whether tia_run() would start pytest for a selection. */
gboolean tia_run_is_needed(const TiaSelection *selection);

/* Stores what a run has learned. Returns whether that became the note of the selection's commit. */
gboolean tia_run_save(const TiaRun *run, const TiaSelection *selection);
/* How long the command has taken, with parallel tests counted one after the other. */
double tia_run_seconds(const TiaRun *run, const TiaProject *project);
/* Adds what a run has saved, or a recording has cost, to the history that `status` sums up. */
void tia_run_remember(const TiaRun *run, const TiaSelection *selection, gboolean was_selective);

#endif
