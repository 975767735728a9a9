#ifndef TIA_PLAN_LIBRARIES_H
#define TIA_PLAN_LIBRARIES_H

#include <glib.h>

/*
 * What calling a library is known to do. A `name` is a whole dotted one, as imports resolve it.
 * A call of which nothing is known here may do anything, however it is spelled.
 */

/* It changes nothing but its arguments. A call whose result is dropped `is_for_effect`. */
gboolean tia_library_is_pure(const char *name, gboolean is_for_effect);
/* If its result is kept, it changes at most the objects of libraries that it is given. */
gboolean tia_library_makes_values(const char *name);
gboolean tia_library_makes_logger(const char *name);

/* Given a function, it is known to answer some calls without running that. */
gboolean tia_library_is_cache(const char *name);
/* It is known not to. */
gboolean tia_library_passes_calls_on(const char *name);

#endif
