#ifndef TIA_RUN_HOOK_VERIFY_H
#define TIA_RUN_HOOK_VERIFY_H

#include "run/query.h"
#include "run/run.h"

/*
 * Gives a commit its note from the maps at hand, without starting Python. Sets *has_pending if that
 * leaves work for pytest. Does nothing if there is no map.
 */
gboolean tia_refresh_note(TiaProject *project, const char *commit, gboolean *has_pending,
			  GError **error);

/* Is shown the plan for a commit, before any test runs. */
typedef void (*TiaAnnounceFunc)(const TiaSelection *selection);

typedef struct {
	const char *commit;
	const char *const *branches; /* that it is to become, for tia.fullBranch; may be NULL */
	gboolean spares_work_tree;   /* the user goes on editing meanwhile */
	TiaAnnounceFunc announce;
} TiaVerifyOptions;

/*
 * Runs what is pending at a commit, in place if the work tree equals it and otherwise in a
 * temporary checkout, and writes the commit's note.
 */
TiaRun *tia_verify(TiaProject *project, const TiaVerifyOptions *options, GError **error);

/* A commit that has no tests passes too. */
gboolean tia_verify_has_passed(const TiaRun *run);

#endif
