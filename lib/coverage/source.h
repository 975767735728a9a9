#ifndef TIA_COVERAGE_SOURCE_H
#define TIA_COVERAGE_SOURCE_H

#include "coverage/coverage.h"
#include "inputs/snapshot.h"
#include "source/outline.h"

/* The files that coverage is about: their kinds, their text and how two versions differ. */

/* By its name and directories, or by tia.coverage.tests. Helpers and data of tests count too. */
gboolean tia_source_is_for_tests(const TiaRepo *repo, const char *path);
/* Whether its name is that of a file of tests, and not merely of one among them. */
gboolean tia_source_is_named_as_test(const char *path);
/* Whether its suffix is that of a programming language. */
gboolean tia_source_is_code(const char *path);

/* The text of a file with "\n" for "\r\n". It is empty for a link or a submodule. */
GString *tia_source_read(TiaRepo *repo, const TiaTree *tree, const TiaTreeEntry *entry,
			 GError **error);
GString *tia_source_read_blob(TiaRepo *repo, const char *blob, GError **error);

/* A new snapshot of a tree that is at or on `commit`. */
TiaSnapshot *tia_source_snapshot(TiaProject *project, const char *commit, const TiaTree *tree,
				 GError **error);

/* NULL unless the path is that of a Python file. */
TiaOutline *tia_source_outline(const char *path, const GString *text);
/* The innermost function whose body holds a line, or NULL. `outline` may be NULL. */
const TiaUnit *tia_source_function_at(const TiaOutline *outline, guint line);

/* Lines count from 1. A side without lines names the line that comes before the other side's. */
typedef struct {
	guint old_first;
	guint old_count;
	guint new_first;
	guint new_count;
} TiaHunk;

/* An array of TiaHunk, as `git diff -U0` would give. Binary files have none. */
GArray *tia_source_diff(const GString *older, const GString *newer);

/* Path -> blob id, or "" for a file that is gone: what makes `newer` out of `older`. */
GTree *tia_source_edits(const TiaTree *older, const TiaTree *newer);

/*
 * The blob that a path had when it was measured, or "" if it had none. `committed` is the tree of
 * the coverage's commit; if that is NULL, the result may be too.
 */
const char *tia_source_measured_blob(const TiaCoverage *coverage, const TiaTree *committed,
				     const char *path);

#endif
