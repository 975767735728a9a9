#ifndef TIA_RUN_RECORD_H
#define TIA_RUN_RECORD_H

#include "run/shard.h"

typedef struct {
	const char *revision; /* to record in a temporary checkout; NULL for the work tree */
	const char *const *pytest_arguments;
	const char *const *variables; /* as in TiaRunOptions */
	TiaShard *shard;	      /* may be NULL */
	/*
	 * If set, the tests run again in reverse, and this gets the ids of those that go otherwise.
	 */
	void (*report_unstable)(const GPtrArray *ids);
} TiaRecordOptions;

/* Runs all tests, saves their map, and says so in a notice. Sets *status to pytest's. */
gboolean tia_record(TiaProject *project, const TiaRecordOptions *options, int *status,
		    GError **error);

#endif
