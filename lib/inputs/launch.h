#ifndef TIA_INPUTS_LAUNCH_H
#define TIA_INPUTS_LAUNCH_H

#include "base/json.h"
#include "base/scratch.h"
#include "inputs/command.h"

/*
 * One finished run of tia.command under the recorder. Besides running tests, this is the only way
 * to ask the interpreter what it is; see interpreter.h.
 */
typedef struct {
	TiaScratch *scratch;
	const char *dir; /* its path: it holds the logs, and goes when this is freed */
	TiaEnding ending;
	gboolean is_cut_short; /* the command has failed before its last start of pytest */
	json_t *python;	       /* the recorder's description of the interpreter */
} TiaLaunch;

/*
 * Runs the command, and gives `arguments` to pytest and `job` to the recorder. A quiet run has
 * neither input nor output. Fails if the recorder never started.
 */
TiaLaunch *tia_launch(const TiaProject *project, json_t *job, const char *const *arguments,
		      gboolean is_quiet, GError **error);
void tia_launch_free(TiaLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaLaunch, tia_launch_free)

#endif
