#ifndef TIA_STATIC_KINDS_H
#define TIA_STATIC_KINDS_H

#include <glib.h>

/* What a path says about its file. */

/* Python, a stub or Cython. */
gboolean tia_kind_is_code(const char *path);
gboolean tia_kind_is_conftest(const char *path);
/* It decides how the project in its directory is built, installed or tested. */
gboolean tia_kind_is_build_file(const char *path);
gboolean tia_kind_is_lock_file(const char *path);
gboolean tia_kind_is_ci_file(const char *path);
/* Prose or its pictures. `path` counts from the package's directory. */
gboolean tia_kind_is_documentation(const char *path);
/* One of its components is named as a directory of tests is. */
gboolean tia_kind_is_among_tests(const char *path);

#endif
