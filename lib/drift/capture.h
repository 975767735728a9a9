#ifndef TIA_DRIFT_CAPTURE_H
#define TIA_DRIFT_CAPTURE_H

#include "drift/scope.h"
#include "inputs/project.h"

typedef struct {
	TiaDriftScope scope;
	const char *const *pytest_arguments;
	guint cap; /* the most inputs to keep for one function */
	double timeout;
	guint jobs;
	gboolean is_unconfined;
} TiaDriftCaptureOptions;

typedef struct {
	int test_status; /* of the test command */
	guint functions; /* that have an input */
	guint inputs;
	guint dropped;	 /* inputs that could not be replayed */
	guint uncovered; /* functions that ran, and have no input */
} TiaDriftCaptured;

/* Runs the suite, with its output on this process's, and replaces the repository's recording. */
gboolean tia_drift_capture(const TiaProject *project, const TiaDriftCaptureOptions *options,
			   TiaDriftCaptured *captured, GError **error);

#endif
