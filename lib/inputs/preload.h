#ifndef TIA_INPUTS_PRELOAD_H
#define TIA_INPUTS_PRELOAD_H

#include "inputs/project.h"

/* Gets the native recorder into tia.command, through LD_PRELOAD. */
typedef struct TiaPreload TiaPreload;

/* Prepares `dir` for the logs of a run. It is no failure if the recorder cannot be loaded. */
TiaPreload *tia_preload_new(const TiaProject *project, const char *dir, GError **error);
void tia_preload_free(TiaPreload *preload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaPreload, tia_preload_free)

/* A copy of `environment` that loads the recorder, which then hides these variables again. */
GStrv tia_preload_environment(const TiaPreload *preload, char **environment);

#endif
