#ifndef TIA_SOURCE_CACHING_H
#define TIA_SOURCE_CACHING_H

#include "source/scope.h"

/*
 * Finds the functions whose work can outlive a test, so that a later test uses a result without
 * running the code that made it.
 */
typedef struct TiaCaching TiaCaching;

TiaCaching *tia_caching_new(void);
void tia_caching_free(TiaCaching *caching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaCaching, tia_caching_free)

/* Shows it a function of the file, with the function's own scope. */
void tia_caching_add(TiaCaching *caching, guint unit, const TiaNode *definition,
		     const TiaScope *scope);

/* The TiaUnitFlags for a function, once all of the file's have been added. */
guint tia_caching_flags(const TiaCaching *caching, guint unit);

#endif
