#ifndef TIA_REPORT_REVIEW_H
#define TIA_REPORT_REVIEW_H

#include "coverage/gate.h"
#include "run/query.h"

/* What to look at. With nothing set, it is all that has not been pushed, committed or not. */
typedef struct {
	const char *range;	    /* see tia_patch_new() */
	const char *since;	    /* likewise */
	const char *const *files;   /* only these, from the current directory; may be NULL */
	const char *const *reports; /* see tia_gate_coverage() */
} TiaTopic;

/* Changed lines, with tests that bear on them. */
typedef struct {
	const char *path;
	guint first;
	guint last;
	GPtrArray *tests;
} TiaFinding;

/* All that there is to say about the tests of a change. */
typedef struct {
	TiaPatch *patch;
	TiaCoverage *coverage; /* may be NULL */
	TiaGuards *guards;
	TiaGate *gate;	    /* NULL without coverage */
	TiaPlan *plan;	    /* the tests to run */
	const char *basis;  /* of the plan: "measured", "line-coverage", "inferred" or "none" */
	GArray *untested;   /* TiaFinding that no test ran, with the tests to extend */
	GArray *untouched;  /* TiaFinding that ran, with test files that were all left unchanged */
	GPtrArray *unknown; /* paths of changed code about which there is no data */
	GPtrArray *to_update; /* up to three test files, the likeliest first */

	GTree *touched;		 /* every path that the change edits, whichever were asked about */
	GPtrArray *idle;	 /* paths that were asked about and have not changed */
	TiaSelection *selection; /* holds the plan, unless it is NULL */
	TiaPlan *whole_plan;	 /* once it is published, what `plan` was before */
} TiaReview;

/* Only the patch, the coverage if there is any, and the guards. `format` may be NULL. */
TiaReview *tia_review_begin(TiaProject *project, const TiaTopic *topic, const char *format,
			    GError **error);
/* The gate too, for a threshold as tia_gate_threshold() takes it. Fails without coverage. */
TiaReview *tia_review_gate(TiaProject *project, const TiaTopic *topic, const char *format,
			   const char *threshold, GError **error);
/* All of it. */
TiaReview *tia_review_new(TiaProject *project, const TiaTopic *topic, GError **error);
void tia_review_free(TiaReview *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaReview, tia_review_free)

#endif
