#ifndef GIT_TIA_GATE_H
#define GIT_TIA_GATE_H

#include "command.h"

/* The pre-push hook. `remote` is NULL if the hook's manager gives none. Returns the exit status. */
int gate_push(TiaProject *project, const char *remote, GError **error);

#endif
