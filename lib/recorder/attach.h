#ifndef TIA_RECORDER_ATTACH_H
#define TIA_RECORDER_ATTACH_H

/* Gets into a Python through its audit events, whatever its options and its environment. */

#include <stdbool.h>

/* Adds the hook, once Python has chosen its allocator. Needs the guard. */
void tia_attach_if_ready(void);
/* Whether the folder that Python is about to make in this thread may be there already. */
bool tia_folder_may_exist(void);

#endif
