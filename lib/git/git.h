#ifndef TIA_GIT_GIT_H
#define TIA_GIT_GIT_H

#include <glib.h>

/*
 * Runs git in `dir` with `input` (may be NULL) on its standard input. Returns its output, which may
 * hold NUL bytes, or NULL with git's own complaint as the error.
 */
GString *tia_git(const char *dir, const char *const *args, const GString *input, GError **error);

/* The same for textual output, without the final newline. */
char *tia_git_text(const char *dir, const char *const *args, GError **error);

/* Steps through NUL-terminated records. Start with *offset at 0; returns NULL at the end. */
char *tia_next_record(const GString *records, gsize *offset);

#endif
