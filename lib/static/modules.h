#ifndef TIA_STATIC_MODULES_H
#define TIA_STATIC_MODULES_H

#include "static/graph.h"

/* Finds the files behind the names of modules. */
typedef struct TiaModules TiaModules;

/* Borrows both arguments. With no `source_roots`, the layout and the settings decide. */
TiaModules *tia_modules_new(const TiaGraph *graph, const char *const *source_roots);
void tia_modules_free(TiaModules *modules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaModules, tia_modules_free)

/* The TiaGraphFile with that stem: a module's source, stub and declarations. Borrowed, or NULL. */
const GPtrArray *tia_modules_at(const TiaModules *modules, const char *stem);

/* Whether `user` declares a dependency on `used`, or is `used`. The root may use any package. */
gboolean tia_modules_can_see(TiaModules *modules, const TiaPackage *user, const TiaPackage *used);

/*
 * Adds to `found` each TiaGraphFile that importing `name` from `user` may load. The name may go on
 * into a module, and may end in "*" for a package's modules or in "**" for all below it. A guess
 * is only looked for where `user` is known to import from.
 */
void tia_modules_resolve(TiaModules *modules, const TiaGraphFile *user, const char *name,
			 gboolean is_guess, GPtrArray *found);

#endif
