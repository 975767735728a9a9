#ifndef TIA_SOURCE_OUTLINE_H
#define TIA_SOURCE_OUTLINE_H

#include "base/digest.h"

#define TIA_NO_UNIT G_MAXUINT

/* How code uses a name. */
typedef enum {
	TIA_REF_VALUE = 1 << 0, /* as an object that can be kept or handed on */
	TIA_REF_CALLED = 1 << 1,
	TIA_REF_DISCARDED = 1 << 2, /* called for its effect alone */
	TIA_REF_OUTERMOST = 1 << 3, /* called as a statement's whole value, or as a decorator */
	TIA_REF_RECALLED = 1 << 4,  /* what the call returns is called too */
	TIA_REF_MUTATED = 1 << 5,   /* an item of it is set or deleted */
	TIA_REF_ASSIGNED = 1 << 6,  /* its last component is set or deleted */
	TIA_REF_IMPORT = 1 << 7,
	TIA_REF_ANNOTATION = 1 << 8, /* in a type, where nothing but introspection sees it */
	TIA_REF_BASE = 1 << 9,	     /* as a base class or metaclass */
	TIA_REF_DECORATOR = 1 << 10,
	TIA_REF_CACHED = 1 << 11,   /* handed to something that is named like a cache */
	TIA_REF_DEFERRED = 1 << 12, /* in a lambda, which need not run when its unit does */
	TIA_REF_QUOTED = 1 << 13,   /* in a string */
	TIA_REF_INSIDE = 1 << 14,   /* mutated by a change within one of its items */
	TIA_REF_PASSED = 1 << 17,   /* as an argument of a call whose result is kept */
	TIA_REF_TAKES = 1 << 18,    /* as the callee of such a call, or a decorator that wraps */
} TiaRefFlags;

/*
 * A use of a dotted name, or chain. "a.b" starts from the global a; ".b" from an object that is not
 * known; "@a.b" from the module a; "@.a" from the current package. A last component with "*" in it
 * is computed.
 */
typedef struct {
	const char *chain;
	guint flags;	   /* TiaRefFlags */
	guint taker;	   /* 1 + the index of the callee that it is passed to, or 0 */
	const char *alias; /* the global that an import binds to it; "*" for all; else NULL */
} TiaRef;

typedef enum {
	TIA_USE_MUTATES = 1 << 0,	/* changes an object that it reached through a variable */
	TIA_USE_FINDS_MODULES = 1 << 1, /* gets at modules by something other than an import */
	TIA_USE_UNREADABLE = 1 << 2,	/* did not parse: it may use anything */
	TIA_USE_PEEKS_AT_MODULES = 1 << 4, /* finds modules, and hands none of them on */
	TIA_USE_KEEPS_RESULT = 1 << 11,	   /* an inner function that stores a call's result */
	TIA_USE_WRAPPED = 1 << 12,	 /* an inner function that is reached through a decorator */
	TIA_USE_CALLS_CLOSURE = 1 << 13, /* an inner function that calls a variable of the outer */
} TiaUseFlags;

/* The names that a piece of code uses. */
typedef struct {
	TiaRef *refs;
	guint n_refs;
	guint flags; /* TiaUseFlags */
} TiaUsage;

typedef enum {
	TIA_UNIT_STATEMENT, /* of a module or a class body; a compound one counts as one */
	TIA_UNIT_IMPORT,    /* one name of an import statement */
	TIA_UNIT_FUNCTION,
	TIA_UNIT_CLASS,
	TIA_UNIT_INNER,	 /* a function inside another, whose body holds its header */
	TIA_UNIT_OPAQUE, /* a whole file that could not be outlined */
} TiaUnitKind;

typedef enum {
	TIA_UNIT_CONSTANT = 1 << 0,	/* binds an immutable literal */
	TIA_UNIT_MAIN_ONLY = 1 << 1,	/* under `if __name__ == "__main__"` */
	TIA_UNIT_FIXTURE = 1 << 2,	/* a pytest fixture */
	TIA_UNIT_AUTOUSE = 1 << 3,	/* one that applies by more than the names that it spells */
	TIA_UNIT_MEMO = 1 << 4,		/* its results are kept, and callers then do not run it */
	TIA_UNIT_FILLS_SHARED = 1 << 5, /* it keeps results in a global or a closure */
	TIA_UNIT_FILLS_SELF = 1 << 6,	/* it keeps results in its first argument */
	TIA_UNIT_OVERLOAD = 1 << 7, /* a signature for type checkers, which a later one replaces */
	/* These come from a recording. */
	TIA_UNIT_ACTS = 1 << 8,		/* evaluating it may change more than its own names */
	TIA_UNIT_ACTS_UNSEEN = 1 << 9,	/* and may do so in C code, or through a socket */
	TIA_UNIT_CACHE_NAMED = 1 << 10, /* not recorded: a decorator is named like a cache */
	/* These come from a recording too. */
	TIA_UNIT_LAZY = 1 << 11,    /* a cached_property */
	TIA_UNIT_STEPPED = 1 << 12, /* a class in which tests have left something */
} TiaUnitFlags;

/* The flags that a recording may add to those of the outline. */
#define TIA_UNIT_LEARNED                                                                           \
	(TIA_UNIT_MEMO | TIA_UNIT_LAZY | TIA_UNIT_STEPPED | TIA_UNIT_ACTS | TIA_UNIT_ACTS_UNSEEN)

/* The parts of a unit that can change independently. Each has its own fingerprint. */
typedef enum {
	TIA_PRINT_HEAD,	      /* a statement; a definition's name, parameters or bases */
	TIA_PRINT_DECORATORS, /* and the definition's place in a compound statement */
	TIA_PRINT_META,	      /* docstring and annotations */
	TIA_PRINT_BODY,	      /* of a function, without those of inner functions */
	TIA_N_PRINTS,
} TiaPrint;

/* What a map keeps of a unit. */
typedef struct {
	TiaUnitKind kind;
	guint flags;			/* TiaUnitFlags */
	guint parent;			/* index of the enclosing unit, which comes earlier */
	const char *name;		/* the names that it binds, separated by spaces */
	TiaDigest prints[TIA_N_PRINTS]; /* 0 for a part that it lacks */
} TiaShape;

static inline gboolean tia_shape_has_body(const TiaShape *shape)
{
	return shape->kind == TIA_UNIT_FUNCTION || shape->kind == TIA_UNIT_INNER;
}

static inline gboolean tia_is_module_getattr(const TiaShape *shape)
{
	return shape->parent == TIA_NO_UNIT && g_str_equal(shape->name, "__getattr__");
}

/* The fingerprint of an import, from the chains that it loads and binds. */
static inline TiaDigest tia_import_print(const char *loads, const char *target)
{
	return tia_digest_mix(tia_digest_string(loads), tia_digest_string(target));
}

typedef struct {
	TiaShape shape;
	guint first_line; /* of its first decorator, from 1 */
	guint body_line;  /* where a definition's body starts */
	guint last_line;
	TiaUsage head; /* evaluated when the unit is defined */
	TiaUsage body; /* evaluated when a function is called */
} TiaUnit;

/*
 * One Python source, cut into units: its functions, classes, imports and other statements, in
 * source order.
 */
typedef struct {
	TiaUnit *units;
	guint n_units;
	GStringChunk *strings; /* holds all text */
} TiaOutline;

void tia_outline_free(TiaOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaOutline, tia_outline_free)

/* The class whose body holds a unit, through compound statements, or TIA_NO_UNIT. */
guint tia_outline_owner(const TiaOutline *outline, guint unit);

/* The first unit after `after` that a class owns, or TIA_NO_UNIT. Start with the class itself. */
guint tia_outline_next_member(const TiaOutline *outline, guint class_unit, guint after);

/* "Class.method", or for a statement the names that it binds. */
char *tia_outline_label(const TiaOutline *outline, guint unit);

#endif
