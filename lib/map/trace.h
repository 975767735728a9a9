#ifndef TIA_MAP_TRACE_H
#define TIA_MAP_TRACE_H

#include "source/layout.h"

/*
 * A trace is what coverage.py saw of one thing: a test, a shared fixture, the import of a module or
 * the collection of a file. It never changes, and maps share it by counting references.
 */
typedef enum {
	TIA_TRACE_ARCS,	  /* what ran in one block of a file */
	TIA_TRACE_IMPORT, /* a module was imported, or would have been, had it not been there */
	TIA_TRACE_GROUP,  /* other traces */
} TiaTraceKind;

/* Groups nest no deeper, so code may recurse through them. */
#define TIA_TRACE_MAX_NESTING 8
/* Stands in a context for the node id of whichever test has the trace. */
#define TIA_TRACE_TEST "{test}"

typedef struct TiaTrace TiaTrace;
struct TiaTrace {
	TiaTraceKind kind;
	gboolean is_stale; /* of a group: it, or a group in it, may not be all that would run now */
	char *text;	   /* a path; of a group, coverage.py's dynamic context or "" */
	TiaDigest block;   /* the key of that block; 0 with no arcs, for a file that is measured */
	TiaDigest version; /* the digest of a content that had the block; it only saves a look */
	guint count;	   /* of the arcs or the parts */
	TiaBlockArc *arcs; /* sorted; a line that ran is an arc to itself */
	TiaTrace **parts;
};

/* These copy or reference what they are given. A group is also stale if any part is. */
TiaTrace *tia_trace_new_arcs(const char *path, TiaDigest block, const TiaBlockArc *arcs,
			     guint count);
TiaTrace *tia_trace_new_import(const char *path);
TiaTrace *tia_trace_new_group(const char *context, TiaTrace *const *parts, guint count,
			      gboolean is_stale);
TiaTrace *tia_trace_ref(TiaTrace *trace);
void tia_trace_unref(TiaTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaTrace, tia_trace_unref)

/* A GPtrArray that owns its traces. */
GPtrArray *tia_trace_array_new(void);

static inline gboolean tia_trace_is_known(const TiaTrace *trace)
{
	return trace && !trace->is_stale;
}

/* By content, for any trace but a group. */
guint tia_trace_hash(gconstpointer trace);
gboolean tia_trace_equal(gconstpointer a, gconstpointer b);
int tia_trace_compare(const TiaTrace *a, const TiaTrace *b);
int tia_block_arc_compare(gconstpointer a, gconstpointer b);

/* Whether it has arcs in that block, or with 0 in any. `trace` may be NULL. */
gboolean tia_trace_has_block(const TiaTrace *trace, TiaDigest block);

#endif
