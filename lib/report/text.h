#ifndef TIA_REPORT_TEXT_H
#define TIA_REPORT_TEXT_H

#include "base/json.h"

#include <stdio.h>

/* Text may come from a note, so these let no control character through. */

char *tia_escape_controls(const char *raw);

typedef enum {
	TIA_PLAIN,
	TIA_HEADLINE,
	TIA_GOOD,
	TIA_BAD,
	TIA_HINT,
} TiaStyle;

/* One line for a person, in colour where the settings and `out` allow. */
void tia_print_styled(FILE *out, TiaStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define tia_print_line(out, ...) tia_print_styled(out, TIA_PLAIN, __VA_ARGS__)
/* With Jansson's flags. A newline follows. */
void tia_print_json(FILE *out, const json_t *value, size_t flags);
/* A code span of Markdown, in which nothing is markup; and one for the cell of a table. */
char *tia_format_code(const char *raw);
char *tia_format_cell(const char *raw);

/* "0.3s", "4m 10s" or "2h 5m". */
char *tia_format_seconds(double seconds);

#endif
