#ifndef TIA_RUN_JOB_H
#define TIA_RUN_JOB_H

#include "base/json.h"
#include "inputs/pytest-options.h"
#include "run/options.h"

/* What the recorder is told to do. It gets the tests to leave out, so that any new test runs. */
typedef struct {
	json_t *orders;
	GHashTable *pruned; /* paths of the test files that pytest is not to collect */
	gboolean wants_everything;
	gboolean leaves_out_nothing; /* not even for other shards */
} TiaJob;

TiaJob *tia_job_new(const TiaSelection *selection, const TiaRunOptions *run,
		    const TiaPytestOptions *options);
/* Collects all files, and runs just these tests of `map`, in this order and in one process. */
TiaJob *tia_job_of_sequence(TiaSnapshot *snapshot, const TiaMap *map, const GPtrArray *ids);
void tia_job_free(TiaJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaJob, tia_job_free)

/* The set of test files in which nothing is selected. `wants_excluded` spares deselected tests. */
GHashTable *tia_job_prunable(const TiaSelection *selection, gboolean wants_excluded);

#endif
