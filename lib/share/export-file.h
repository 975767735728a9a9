#ifndef TIA_SHARE_EXPORT_FILE_H
#define TIA_SHARE_EXPORT_FILE_H

#include "inputs/project.h"

#include <stdio.h>

/*
 * An export file holds one map outside git: a note as it is stored, then a line that names its
 * commit.
 */

/*
 * The content of such a file, for the note of `revision`, or with NULL the one that applies to
 * HEAD.
 */
GBytes *tia_export_file_make(TiaProject *project, const char *revision, GError **error);

/* Merges such a file into the notes, and returns its commit. `name` stands for `in` in errors. */
char *tia_export_file_import(TiaProject *project, FILE *in, const char *name, GError **error);

#endif
