#ifndef TIA_BASE_PATH_H
#define TIA_BASE_PATH_H

#include <glib.h>

/* The part of `path` below `dir`: "" for dir itself, NULL if it lies elsewhere. "" holds all. */
const char *tia_path_below(const char *dir, const char *path);

/* Whether `path` stays below the directory that it is relative to. */
gboolean tia_path_is_inside(const char *path);

/* The last component, borrowed. */
const char *tia_path_name(const char *path);

/* The directory of a relative path: "" at the top. */
char *tia_path_dir(const char *path);
/* Cuts off the last component in place, and returns `path`. */
char *tia_path_ascend(char *path);

/* The part of a test's id, or of a pattern for ids, before any "::". */
char *tia_path_of_test(const char *id);

/* Whether pytest, given this as an argument, stays below the directory that it starts in. */
gboolean tia_test_id_is_inside(const char *id);

/* Joins two relative paths, either of which may be "". */
char *tia_path_join(const char *dir, const char *name);

/*
 * Whether a pattern matches a path or one of its directories. "*" and "?" also match "/". A pattern
 * with no "/" but a final one matches at any depth.
 */
gboolean tia_path_matches(const char *pattern, const char *path);
gboolean tia_path_matches_any(const char *const *patterns, const char *path);

/* Removes a directory with all that it holds, following no link. */
void tia_path_remove_tree(const char *path);

/* Orders an array of strings, for g_ptr_array_sort() and qsort(). */
int tia_compare_strings(gconstpointer a, gconstpointer b);

#endif
