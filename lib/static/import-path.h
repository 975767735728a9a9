#ifndef TIA_STATIC_IMPORT_PATH_H
#define TIA_STATIC_IMPORT_PATH_H

#include "static/graph.h"

/* The folders that each file of a graph can be expected to import from. */
typedef struct TiaImportPath TiaImportPath;

/* Borrows both arguments. With no `source_roots`, the layout and the settings decide. */
TiaImportPath *tia_import_path_new(const TiaGraph *graph, const char *const *source_roots);
void tia_import_path_free(TiaImportPath *imports);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaImportPath, tia_import_path_free)

/* The TiaGraphFile with that stem: a module's source, stub and declarations. Borrowed, or NULL. */
const GPtrArray *tia_import_path_files_at(const TiaImportPath *imports, const char *stem);

/* Whether `user` declares a dependency on `used`, or is `used`. The root may use any package. */
gboolean tia_import_path_can_see(TiaImportPath *imports, const TiaPackage *user,
				 const TiaPackage *used);

/*
 * Adds to `found` each TiaGraphFile that importing `name` from `user` may load; see
 * tia_module_index_resolve(). A guess is only looked for where `user` is known to import from.
 */
void tia_import_path_resolve(TiaImportPath *imports, const TiaGraphFile *user, const char *name,
			     gboolean is_guess, GPtrArray *found);

#endif
