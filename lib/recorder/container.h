#ifndef TIA_RECORDER_CONTAINER_H
#define TIA_RECORDER_CONTAINER_H

/* A process with other mounts than git tia's; see inputs/container.h. This needs the guard. */

#include "recorder/sightings.h"

/* Finds out whether this process is one, and where it has the project. */
void tia_container_look(void);
/* Has git tia check that the file at `plain`, which a map knows by `key`, is one that it sees. */
void tia_container_see_file(const char *plain, const char *key, TiaReach reach);

#endif
