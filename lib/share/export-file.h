#ifndef TIA_SHARE_EXPORT_FILE_H
#define TIA_SHARE_EXPORT_FILE_H

#include "inputs/project.h"

#include <stdio.h>

/* One map outside git: a note as it is stored, then a line that names its commit. */

/* Of the note of `revision`, or with NULL of the one that applies to HEAD. */
GBytes *tia_export_file_make(TiaProject *project, const char *revision, GError **error);

/* Merges a parcel into the notes, and returns its commit. `name` stands for `in` in errors. */
char *tia_export_file_import(TiaProject *project, FILE *in, const char *name, GError **error);

#endif
