#ifndef TIA_SOURCE_FINDERS_H
#define TIA_SOURCE_FINDERS_H

#include "source/syntax.h"

/*
 * Whether an attribute or a call gets at a module by other means than an import statement. The
 * result is TIA_USE_PEEKS_AT_MODULES if the module goes no further than this function,
 * TIA_USE_FINDS_MODULES if it may, and else 0.
 */
guint tia_finder_flags(const TiaNode *node);

/* Whether an expression is sys.modules. Accepts NULL. */
gboolean tia_is_module_table(const TiaNode *node);

#endif
