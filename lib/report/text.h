#ifndef TIA_REPORT_TEXT_H
#define TIA_REPORT_TEXT_H

#include <glib.h>
#include <stdio.h>

/* Prints one line for a person. Control characters in it, which may come from a note, are escaped.
 */
void tia_print_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "0.3s", "4m 10s" or "2h 5m". */
char *tia_format_seconds(double seconds);

static inline const char *tia_plural(guint64 count)
{
	return count == 1 ? "" : "s";
}

#endif
