#ifndef TIA_SOURCE_MEMO_H
#define TIA_SOURCE_MEMO_H

#include "source/scope.h"

/* Whether a function's header shows that something else keeps its results, or compiles it. */
gboolean tia_is_memoised(const TiaNode *definition);

/* Whether a decorator's result is used. It is not if nothing refers to the decorated function. */
gboolean tia_decorator_wraps(const TiaNode *decorator);
/* TIA_USE_CALLS_CLOSURE and TIA_USE_KEEPS_RESULT, for the body of an inner function. */
guint tia_wrapper_flags(const TiaNode *body, const TiaScope *scope);

#endif
