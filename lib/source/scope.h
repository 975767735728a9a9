#ifndef TIA_SOURCE_SCOPE_H
#define TIA_SOURCE_SCOPE_H

#include "source/syntax.h"

/* What a name that code binds may hold. */
typedef enum {
	TIA_BOUND_FRESH = 1 << 0,   /* an object made on the spot; what it holds need not be */
	TIA_BOUND_FOREIGN = 1 << 1, /* one that others may hold too */
	TIA_BOUND_SELF = 1 << 2,    /* a method's first parameter */
	TIA_BOUND_DEFAULT = 1 << 3, /* a default that all calls share, and can change */
	TIA_BOUND_GLOBAL = 1 << 4,  /* declared so */
	TIA_BOUND_NONLOCAL = 1 << 5,
} TiaBoundFlags;

typedef struct {
	guint flags;	       /* TiaBoundFlags */
	GPtrArray *imports;    /* chains that imports bind it to, or NULL */
	const TiaNode *source; /* the dotted name that it is last set to, or NULL */
} TiaBound;

/*
 * The names that a function, or one statement of a module or class, binds. A function's also has
 * the parts of objects that it assigns: "a.b" for an attribute, and "a[]" for the items.
 */
typedef struct TiaScope TiaScope;
struct TiaScope {
	const TiaScope *outer; /* the enclosing function's */
	GHashTable *names;     /* name -> TiaBound */
	gboolean has_class;    /* its TIA_BOUND_SELF may be a class */
};

TiaScope *tia_scope_of_function(const TiaNode *definition, const TiaScope *outer);
/* Leaves out the definitions in a compound statement. */
TiaScope *tia_scope_of_statement(const TiaNode *statement);
/* Of a lambda or a comprehension. */
TiaScope *tia_scope_of_expression(const TiaNode *expression, const TiaScope *outer);
void tia_scope_free(TiaScope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaScope, tia_scope_free)

/* NULL for a global. *is_own tells whether the innermost scope has it. `scope` may be NULL. */
const TiaBound *tia_scope_find(const TiaScope *scope, const char *name, gboolean *is_own);

#endif
