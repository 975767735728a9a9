#ifndef TIA_BASE_COPY_H
#define TIA_BASE_COPY_H

#include <glib.h>

/* Copies a file with its permissions and its time, or a link as a link. `target` must be new. */
gboolean tia_copy_file(const char *source, const char *target, GError **error);

#endif
