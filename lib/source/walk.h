#ifndef TIA_SOURCE_WALK_H
#define TIA_SOURCE_WALK_H

/* Collects the names that usage.c meets, each resolved through the scope that it is in. */

#include "source/imports.h"
#include "source/outline.h"
#include "source/scope.h"

/* Flags that hold for all that is nested in an expression. */
#define TIA_REF_INHERITED (TIA_REF_ANNOTATION | TIA_REF_DEFERRED)

typedef struct {
	GStringChunk *strings;
	GArray *refs;		/* TiaRef */
	GHashTable *positions;	/* chain -> 1 + index of the latest in refs */
	guint flags;		/* TiaUseFlags */
	const TiaScope *scope;	/* NULL in a module or class body */
	const TiaScope *own;	/* the function's, while `scope` is that of a lambda in it */
	gboolean constructs;	/* its first parameter is an object that nothing else holds yet */
	gboolean follows_alias; /* it is following a variable to its value, one step only */
	guint n_takers;		/* how many callees have been added with TIA_REF_TAKES */
	guint last_taker;	/* 1 + the index in refs of the latest */
	guint taker;		/* the callee whose arguments are being walked; see TiaRef */
} TiaWalk;

TiaWalk tia_walk_begin(GStringChunk *strings, const TiaScope *scope);
TiaUsage tia_walk_end(TiaWalk *walk);
void tia_walk_add(TiaWalk *walk, const char *chain, guint flags, const char *alias);
void tia_walk_add_joined(TiaWalk *walk, const char *start, const char *tail, guint flags);
void tia_walk_add_import(TiaWalk *walk, const TiaImport *import);
void tia_walk_use_unknown(TiaWalk *walk, const char *tail, guint flags, gboolean is_fresh);
void tia_walk_use_name(TiaWalk *walk, const TiaNode *identifier, const char *tail, guint flags);

/* Adds the names that the content of a string may stand for. */
void tia_walk_use_text(TiaWalk *walk, const TiaNode *content, guint flags);

#endif
