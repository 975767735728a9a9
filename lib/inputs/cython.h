#ifndef TIA_INPUTS_CYTHON_H
#define TIA_INPUTS_CYTHON_H

#include "inputs/files.h"

/*
 * The Cython sources of a tree, which give the values of TIA_FACT_CYTHON. A value changes with the
 * code that its key names, and with all that this code uses. A key is "path: label" for code that
 * ran, a bare name for a global that Python code uses, or TIA_CYTHON_BUILD.
 */
typedef struct TiaCython TiaCython;

/* Directives, C sources, build files, and code that runs at import. */
#define TIA_CYTHON_BUILD "a Cython directive, import-time statement, C source or build file"

/* Borrows the paths of the files' tree. */
TiaCython *tia_cython_new(TiaFiles *files);
void tia_cython_free(TiaCython *cython);

TiaDigest tia_cython_observe(TiaCython *cython, const char *key);

/* The paths that Cython may mean by `name`, which counts from wherever it was run. */
GPtrArray *tia_cython_files(const TiaCython *cython, const char *name);
/* The key of the code at a line of one of those files. */
char *tia_cython_key_at(const TiaCython *cython, const char *path, guint line);

gboolean tia_cython_has_global(const TiaCython *cython, const char *name);
/* Whether it is the last component of the name of a module that a .pyx makes. */
gboolean tia_cython_has_module(const TiaCython *cython, const char *name);

/* Whether a file is one of those that TIA_CYTHON_BUILD covers as C. */
gboolean tia_cython_is_c_source(const TiaTree *tree, const char *path);

#endif
