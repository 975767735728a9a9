#ifndef GIT_TIA_OUTPUT_H
#define GIT_TIA_OUTPUT_H

#include <glib.h>

/* Writes to a file, which may be a pipe or a device, or for "-" to stdout. `mode` is fopen()'s. */
gboolean write_output(const char *path, const char *mode, const void *data, gsize size,
		      GError **error);

#endif
