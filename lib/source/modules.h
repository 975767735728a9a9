#ifndef TIA_SOURCE_MODULES_H
#define TIA_SOURCE_MODULES_H

/*
 * How the dotted names of modules and the paths of files lead to each other. The module a.b has the
 * stem "src/a/b" if "src" is on the import path. Which folders are on it is for the caller to say.
 */

#include <glib.h>

/* A file's path without its suffix, or without "/__init__.py". */
char *tia_module_stem(const char *path);
/* Whether a file is the __init__.py of a package. */
gboolean tia_module_is_package(const char *path);

/* "a.b" for "a/b.py", and the stem "a/b" for "a.b". */
char *tia_module_name_of(const char *path);
char *tia_module_stem_of_name(const char *name);

/* The file that Python imports for a stem, of those that `exists` accepts; or NULL. */
char *tia_module_find_file(const char *stem, gboolean (*exists)(const char *path, gpointer data),
			   gpointer data);
/* The stem of the package that `dots` leading dots name, in an import in the file at `path`. */
char *tia_module_stem_above(const char *path, gsize dots);
/* The stem of the top-level package of a .py file that was imported as `name`. */
char *tia_module_top_stem(const char *path, const char *name);
/*
 * Whether a file would be the module `name` or lie below it, if any folder above were imported
 * from.
 */
gboolean tia_module_may_hold(const char *name, const char *path);

/* Stems, with the folders above them. Each may have items of the caller's. */
typedef struct TiaModuleIndex TiaModuleIndex;

TiaModuleIndex *tia_module_index_new(void);
void tia_module_index_free(TiaModuleIndex *index);
/* Borrows `item`, which may be NULL. */
void tia_module_index_add(TiaModuleIndex *index, const char *stem, gpointer item);

/* These three are borrowed, or NULL for none. */
const GPtrArray *tia_module_index_items(const TiaModuleIndex *index, const char *stem);
/* The stems directly in a folder. */
const GPtrArray *tia_module_index_children(const TiaModuleIndex *index, const char *dir);
/* The stems that end in this component. */
const GPtrArray *tia_module_index_named(const TiaModuleIndex *index, const char *component);
/* The folders that have children, sorted. The list is the caller's, and its strings are not. */
GList *tia_module_index_dirs(const TiaModuleIndex *index);

/*
 * Follows a dotted name down from `dir`, and adds the items on the way to `found`. The name may go
 * on into a module, and may end in "*" for a package's modules or in "**" for all below it. Returns
 * how many components led to the last item.
 */
guint tia_module_index_resolve(const TiaModuleIndex *index, const char *dir, const char *name,
			       GPtrArray *found);
/* The same for a name that starts with dots, in the file at `path`. */
void tia_module_index_resolve_relative(const TiaModuleIndex *index, const char *path,
				       const char *name, GPtrArray *found);

#endif
