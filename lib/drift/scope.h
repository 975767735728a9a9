#ifndef TIA_DRIFT_SCOPE_H
#define TIA_DRIFT_SCOPE_H

#include <glib.h>

/* Whose functions are recorded. With nothing set, that is all code but tests and their like. */
typedef struct {
	const char *const *packages; /* dotted names; never NULL */
	const char *subdir;	     /* relative to the root, or "" */
} TiaDriftScope;

gboolean tia_drift_scope_holds(const TiaDriftScope *scope, const char *path);

#endif
