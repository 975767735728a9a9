#ifndef TIA_RUN_OPTIONS_H
#define TIA_RUN_OPTIONS_H

#include "run/shard.h"

/* How to run a selection. */
typedef struct {
	gboolean everything;	/* whatever the plan says */
	gboolean afresh;	/* forget the variables that earlier runs were told to watch */
	gboolean reverse;	/* the last test first */
	const GPtrArray *order; /* ids in the order to run them, after any others; may be NULL */
	const char *const *variables; /* that C code reads; may be NULL */
	const TiaShard *shard;	      /* run only its tests; may be NULL */
} TiaRunOptions;

#endif
