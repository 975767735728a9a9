#ifndef TIA_RECORDER_BACKLOG_H
#define TIA_RECORDER_BACKLOG_H

/* What a Python has used before its recorder has started; see early.h. Needs the guard. */

#include "recorder/sightings.h"

typedef struct {
	const char *name; /* an absolute path, or a variable */
	TiaUse use;
	bool is_variable;
	bool outlasts_start; /* it matters even if the recorder starts */
} TiaEarlyUse;

/* Returns whether it outlasts the start. */
bool tia_backlog_add_file(TiaUse use, const char *absolute);
void tia_backlog_add_variable(const char *name);
/* Of TiaEarlyUse, in the order in which they were added. */
const TiaList *tia_backlog(void);

#endif
