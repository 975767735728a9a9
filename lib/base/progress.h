#ifndef TIA_BASE_PROGRESS_H
#define TIA_BASE_PROGRESS_H

#include <glib.h>

/* Where the library says how far long work has come. The work is over when `done` is `total`. */
typedef void (*TiaProgressFunc)(const char *title, guint done, guint total);
void tia_set_progress_handler(TiaProgressFunc handler);
void tia_progress(const char *title, guint done, guint total);

/* Whether there is a handler, for work whose progress costs something to measure. */
gboolean tia_progress_is_wanted(void);

#endif
