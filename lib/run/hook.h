#ifndef TIA_RUN_HOOK_H
#define TIA_RUN_HOOK_H

#include "inputs/project.h"

/*
 * The project that the hook of this name works on. NULL with no error if it has nothing to do, as
 * during a rebase, or if it `needs_enabling` and tia.hooks is not true.
 */
TiaProject *tia_hook_open(const char *hook, gboolean needs_enabling, GError **error);

/* Does for HEAD what tia.refresh asks. */
gboolean tia_post_commit(TiaProject *project, GError **error);

#endif
