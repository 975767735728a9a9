#ifndef TIA_COVERAGE_LOGICAL_LINES_H
#define TIA_COVERAGE_LOGICAL_LINES_H

#include <glib.h>

/*
 * Which lines of a source belong together. That takes only brackets, strings and comments, so it
 * holds for syntax that no grammar here knows yet.
 */

/* A simple statement, several with ";" between, or the head of a compound one. */
typedef struct {
	const char *text; /* in the source, from its first word */
	gsize length;	  /* up to the end of its last word */
	guint first;	  /* line, from 1 */
	guint last;
	guint indent;
	gboolean is_string;  /* it is nothing but plain strings */
	gboolean has_equals; /* an "=" or a ";" outside brackets */
} TiaLogicalLine;

typedef struct {
	GArray *logical;     /* TiaLogicalLine, in order */
	GByteArray *is_code; /* for each line from 1: it has more than space and comments */
	gboolean is_sound;   /* all brackets and strings are closed */
} TiaLines;

/* By its suffix or its first line. */
gboolean tia_is_python(const char *path, const GString *source);

/*
 * Borrows `source`. Unless it is Python, it is read as a language like C, in which lines
 * belong together within round or square brackets.
 */
TiaLines *tia_lines_new(const GString *source, gboolean is_python);
void tia_lines_free(TiaLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaLines, tia_lines_free)

static inline guint tia_lines_count(const TiaLines *lines)
{
	return lines->is_code->len - 1;
}

static inline const TiaLogicalLine *tia_logical_line(const TiaLines *lines, guint index)
{
	return &g_array_index(lines->logical, TiaLogicalLine, index);
}

/* The one that a line is part of, or NULL. */
const TiaLogicalLine *tia_logical_line_at(const TiaLines *lines, guint line);

#endif
