#ifndef TIA_INPUTS_PRELOAD_H
#define TIA_INPUTS_PRELOAD_H

#include "inputs/project.h"

/* What has the dynamic loader put the native recorder into tia.command. */
typedef struct TiaPreload TiaPreload;

/* Prepares `dir` for the logs of a run. Where there is no recorder, what it returns adds nothing.
 */
TiaPreload *tia_preload_new(const TiaProject *project, const char *dir, GError **error);
void tia_preload_free(TiaPreload *preload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaPreload, tia_preload_free)

/* Returns a copy of `environment` with the variables for that, which the recorder takes out again.
 */
GStrv tia_preload_environment(const TiaPreload *preload, char **environment);

#endif
