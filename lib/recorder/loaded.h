#ifndef TIA_RECORDER_LOADED_H
#define TIA_RECORDER_LOADED_H

/* What the dynamic loader has opened, which it does without the C library. */

#include <stdbool.h>

/* Comes before dlopen(), under the guard. */
void tia_loaded_by_name(const char *path);
/* Sees the other libraries, which were needed or searched for. Takes the guard itself. */
void tia_loaded_see_all(void);
/* Whether the program or a library refers to `environ`, and so may read any variable. */
bool tia_loaded_walks_environment(void);

#endif
