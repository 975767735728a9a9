#include "coverage/edit.h"

#include "base/strings.h"
#include "coverage/logical-lines.h"
#include "coverage/source.h"

#include <string.h>

struct TiaEdit {
	GArray *hunks;	 /* TiaHunk */
	TiaLines *older; /* these two are NULL for a language that is not known */
	TiaLines *newer;
};

/* NULL for a language whose strings and comments are neither Python's nor C's. */
static TiaLines *lines_of(const char *path, const GString *source)
{
	const char *suffix = strrchr(path, '.');
	if (tia_is_python(path, source))
		return tia_lines_new(source, TRUE);
	return suffix && g_strv_contains(TIA_STRV("c", "cc", "cjs", "cpp", "cs", "cxx", "dart",
						  "go", "groovy", "h", "hpp", "java", "js", "jsx",
						  "kt", "mjs", "mm", "php", "rs", "scala", "swift",
						  "ts", "tsx", "zig"),
					 suffix + 1)
		       ? tia_lines_new(source, FALSE)
		       : NULL;
}

static gboolean is_code(const TiaLines *lines, guint line)
{
	return line <= tia_lines_count(lines) && lines->is_code->data[line];
}

/* Marks the last executable line of the statement up to `line`, or else the next one in it. */
static void mark_statement(gboolean *changed, const TiaFileCoverage *file,
			   const TiaLogicalLine *statement, guint line)
{
	if (!statement)
		return;
	guint first = tia_file_seek(file, statement->first);
	if (first < tia_file_seek(file, statement->last + 1))
		changed[MAX(tia_file_seek(file, line + 1), first + 1) - 1] = TRUE;
}

static gboolean has_code(const TiaLines *lines, guint first, guint count)
{
	for (guint line = first; line < first + count; line++)
		if (is_code(lines, line))
			return TRUE;
	return FALSE;
}

/* The statement from which a hunk only takes something out, such as an argument; or NULL. */
static const TiaLogicalLine *shortened_by(const TiaEdit *edit, const TiaHunk *hunk)
{
	const TiaLogicalLine *around = edit->older && edit->newer
					       ? tia_logical_line_at(edit->newer, hunk->new_first)
					       : NULL;
	return around && around->last > hunk->new_first &&
			       has_code(edit->older, hunk->old_first, hunk->old_count) &&
			       !has_code(edit->newer, hunk->new_first, hunk->new_count)
		       ? around
		       : NULL;
}

TiaEdit *tia_edit_new(const char *path, const GString *older, const GString *newer)
{
	TiaEdit *edit = g_new(TiaEdit, 1);
	*edit = (TiaEdit){tia_source_diff(older, newer), lines_of(path, older),
			  lines_of(path, newer)};
	return edit;
}

void tia_edit_free(TiaEdit *edit)
{
	g_array_unref(edit->hunks);
	g_clear_pointer(&edit->older, tia_lines_free);
	g_clear_pointer(&edit->newer, tia_lines_free);
	g_free(edit);
}

gboolean tia_edit_needs_coverage(const TiaEdit *edit)
{
	for (guint i = 0; i < edit->hunks->len; i++) {
		const TiaHunk *hunk = &g_array_index(edit->hunks, TiaHunk, i);
		if (hunk->new_count || shortened_by(edit, hunk))
			return TRUE;
	}
	return FALSE;
}

gboolean *tia_edit_changes(const TiaEdit *edit, const TiaFileCoverage *file)
{
	gboolean *changed = g_new0(gboolean, file->lines->len + 1);
	for (guint i = 0; i < edit->hunks->len; i++) {
		const TiaHunk *hunk = &g_array_index(edit->hunks, TiaHunk, i);
		guint end = hunk->new_first + hunk->new_count;
		guint after = tia_file_seek(file, end);
		for (guint j = tia_file_seek(file, hunk->new_first); j < after; j++)
			changed[j] = TRUE;
		for (guint line = hunk->new_first; edit->newer && line < end; line++)
			if (is_code(edit->newer, line))
				mark_statement(changed, file,
					       tia_logical_line_at(edit->newer, line), line);
		mark_statement(changed, file, shortened_by(edit, hunk), hunk->new_first);
	}
	return changed;
}
