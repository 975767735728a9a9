#ifndef TIA_RUN_HOOK_BACKGROUND_H
#define TIA_RUN_HOOK_BACKGROUND_H

#include "inputs/project.h"
#include "run/hook-verify.h"

/*
 * The jobs of tia.refresh=background. One runs in a repository at a time, and one for each work
 * tree may wait. A job tests what HEAD is when its turn comes.
 */

/* Starts `git tia hook refresh` detached, unless a job is waiting already. */
gboolean tia_background_start(const TiaProject *project, GError **error);

/* The work of that job: waits for its turn, and sends all of this process's output to the log. */
gboolean tia_background_work(TiaProject *project, TiaAnnounceFunc announce, GError **error);

/* How the last job went or is going; NULL if there has been none. */
char *tia_background_describe(const TiaProject *project);

#endif
