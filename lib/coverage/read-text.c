/* The formats with one record to a line: LCOV and Go's coverprofile. */

#include "coverage/reader.h"

#include <stdlib.h>
#include <string.h>

#define MAX_BLOCK_LINES 100000
#define SMALL_NUMBERS 1024

typedef struct {
	TiaReport *report;
	TiaFileCoverage *file; /* of the record that is open, or NULL */
	guint test;
} Cursor;

typedef gboolean (*LineReader)(Cursor *cursor, char *text, GError **error);

static gboolean read_lines(Cursor *cursor, LineReader read_line, GError **error)
{
	char *text = NULL;
	size_t capacity = 0;
	gboolean ok = TRUE;
	for (ssize_t length; ok && (length = getline(&text, &capacity, cursor->report->in)) > 0;) {
		cursor->report->at++;
		while (length && g_ascii_isspace(text[length - 1]))
			text[--length] = '\0';
		char *start = text;
		while (g_ascii_isspace(*start))
			start++;
		if (cursor->report->at == 1 && strchr(start, '\r'))
			ok = tia_report_fail(
				cursor->report, error,
				"lines end in CR alone\nhint: save the report with LF or CRLF");
		else
			ok = start == text + length || read_line(cursor, start, error);
	}
	free(text);
	return ok;
}

/* Reads digits that `end` follows, and steps over both. A huge number stays huge. */
static gboolean take_number(char **text, char end, gint64 *number)
{
	char *at = *text;
	for (*number = 0; g_ascii_isdigit(*at); at++)
		*number = MIN(*number * 10 + (*at - '0'), G_MAXINT32);
	if (at == *text || *at != end)
		return FALSE;
	*text = at + 1;
	return TRUE;
}

/* Some tools write a count as 1.5e+06, and gcov's can overflow below zero. */
static gboolean parse_count(char *text, gboolean *ran)
{
	gint64 whole;
	char *end = text;
	if (take_number(&end, '\0', &whole)) {
		*ran = whole > 0;
		return TRUE;
	}
	*ran = g_ascii_strtod(text, &end) > 0;
	return end > text && (!*end || *end == ',');
}

/* DA:LINE,COUNT[,CHECKSUM] */
static gboolean read_lcov_line(Cursor *cursor, char *text, GError **error)
{
	gint64 line;
	gboolean ran;
	if (!take_number(&text, ',', &line) || !parse_count(text, &ran))
		return tia_report_fail(cursor->report, error, "expected DA:LINE,COUNT");
	if (!tia_report_check_line(cursor->report, line, error))
		return FALSE;
	if (line)
		tia_file_add_line(cursor->file, line, ran);
	if (line && ran)
		tia_file_add_visit(cursor->file, cursor->test, line);
	return TRUE;
}

/* Numbered branches get small names in the order of their numbers, which spares sorting them. */
static guint32 name_branch(char *text)
{
	char *at = text;
	gint64 block;
	gint64 branch;
	if (take_number(&at, ',', &block) && take_number(&at, '\0', &branch) &&
	    MAX(block, branch) < SMALL_NUMBERS)
		return 1 + block * SMALL_NUMBERS + branch;
	return g_str_hash(text) | 1U << 31;
}

/*
 * BRDA:LINE,BLOCK,BRANCH,COUNT, where BRANCH may be any text and COUNT may be "-". Letters before
 * BLOCK mark an exception (e), a fallthrough (f) and what is unreachable (U).
 */
static gboolean read_lcov_branch(Cursor *cursor, char *text, GError **error)
{
	gint64 line;
	gboolean ran = FALSE;
	char *comma = take_number(&text, ',', &line) ? strrchr(text, ',') : NULL;
	if (!comma || comma == strchr(text, ',') ||
	    !(g_str_equal(comma + 1, "-") || parse_count(comma + 1, &ran)))
		return tia_report_fail(cursor->report, error,
				       "expected BRDA:LINE,BLOCK,BRANCH,COUNT");
	if (!tia_report_check_line(cursor->report, line, error))
		return FALSE;
	*comma = '\0';
	if (line && !memchr(text, 'U', strspn(text, "efU")))
		tia_file_add_branch(cursor->file, (TiaBranch){line, name_branch(text), 1, ran});
	return TRUE;
}

static gboolean read_lcov_entry(Cursor *cursor, char *text, GError **error)
{
	TiaReport *report = cursor->report;
	gboolean is_line = strncmp(text, "DA:", 3) == 0;
	if (is_line || strncmp(text, "BRDA:", 5) == 0) {
		if (!cursor->file)
			return tia_report_fail(report, error, "no SF: line names the file of this");
		return is_line ? read_lcov_line(cursor, text + 3, error)
			       : read_lcov_branch(cursor, text + 5, error);
	}
	if (g_str_has_prefix(text, "SF:")) {
		if (cursor->file)
			return tia_report_fail(report, error,
					       "the record of '%s' has no end_of_record",
					       cursor->file->path);
		cursor->file = tia_coverage_add_file(report->coverage, g_strchug(text + 3));
		return TRUE;
	}
	if (g_str_has_prefix(text, "TN:")) {
		cursor->test = tia_coverage_add_test(report->coverage, g_strchug(text + 3));
		return TRUE;
	}
	if (g_str_equal(text, "end_of_record")) {
		cursor->file = NULL;
		return TRUE;
	}
	/* Functions, and sums that the lines imply, are passed over. */
	gsize key = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	return (key && text[key] == ':') || *text == '#' || g_str_equal(text, "EOF") ||
	       tia_report_fail(report, error, "not a line of an LCOV report");
}

gboolean tia_read_lcov(TiaReport *report, GError **error)
{
	Cursor cursor = {.report = report};
	return read_lines(&cursor, read_lcov_entry, error) &&
	       (!cursor.file ||
		tia_report_fail(report, error, "the report is cut short in the record of '%s'",
				cursor.file->path));
}

/* FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT */
static gboolean read_go_block(Cursor *cursor, char *text, GError **error)
{
	TiaReport *report = cursor->report;
	if (g_str_has_prefix(text, "mode:"))
		return TRUE;
	char *colon = strrchr(text, ':');
	char *at = colon ? colon + 1 : text;
	gint64 first;
	gint64 last;
	gint64 column;
	gint64 statements;
	gint64 count;
	if (!colon || !take_number(&at, '.', &first) || !take_number(&at, ',', &column) ||
	    !take_number(&at, '.', &last) || !take_number(&at, ' ', &column) ||
	    !take_number(&at, ' ', &statements) || !take_number(&at, '\0', &count) || last < first)
		return tia_report_fail(report, error,
				       "expected FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT");
	if (!tia_report_check_line(report, last, error))
		return FALSE;
	if (last - first >= MAX_BLOCK_LINES)
		return tia_report_fail(report, error, "a block is longer than %d lines",
				       MAX_BLOCK_LINES);
	*colon = '\0';
	if (!cursor->file || !g_str_equal(cursor->file->path, text))
		cursor->file = tia_coverage_add_file(report->coverage, text);
	for (gint64 line = MAX(first, 1); statements && line <= last; line++)
		tia_file_add_line(cursor->file, line, count > 0);
	return TRUE;
}

gboolean tia_read_go(TiaReport *report, GError **error)
{
	Cursor cursor = {.report = report};
	return read_lines(&cursor, read_go_block, error);
}
