#ifndef TIA_COVERAGE_EDIT_H
#define TIA_COVERAGE_EDIT_H

#include "coverage/coverage.h"

/* How one file has changed, by lines and by the statements that they are part of. */
typedef struct TiaEdit TiaEdit;

/* Borrows both texts. */
TiaEdit *tia_edit_new(const char *path, const GString *older, const GString *newer);
void tia_edit_free(TiaEdit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaEdit, tia_edit_free)

/* FALSE if it only removes whole statements. */
gboolean tia_edit_needs_coverage(const TiaEdit *edit);

/*
 * For each executable line of the newer version, whether it has changed. A report lists a statement
 * on one of its lines, which then counts for an edit to any of the others.
 */
gboolean *tia_edit_changes(const TiaEdit *edit, const TiaFileCoverage *file);

#endif
