#ifndef GIT_TIA_BATCH_H
#define GIT_TIA_BATCH_H

#include "run/query.h"
#include "run/run.h"

/* What run and record have for CI. */

#define SHARD_OPTION(text)                                                                         \
	{                                                                                          \
		"shard", 0, 0, G_OPTION_ARG_FILENAME, text,                                        \
			"only this part of the tests, split by duration", "<i>/<n>"                \
	}

/*
 * Writes the Markdown report to `path` (may be NULL), and appends it to $GITHUB_STEP_SUMMARY. `run`
 * is NULL if the tests were only listed. Neither has what the commit does not show.
 */
gboolean write_reports(const char *path, const TiaSelection *selection, const TiaPlan *plan,
		       const TiaRun *run, GError **error);

#endif
