#include "output.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>

gboolean write_output(const char *path, const char *mode, const void *data, gsize size,
		      GError **error)
{
	FILE *out = g_str_equal(path, "-") ? stdout : fopen(path, mode);
	gboolean is_written = out && fwrite(data, 1, size, out) == size;
	if (out && out != stdout && fclose(out) != 0)
		is_written = FALSE;
	return is_written || tia_fail(error, "cannot write '%s': %s", path, g_strerror(errno));
}
