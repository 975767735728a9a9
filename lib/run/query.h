#ifndef TIA_RUN_QUERY_H
#define TIA_RUN_QUERY_H

#include "inputs/snapshot.h"
#include "run/measure.h"
#include "select/impact.h"
#include "static/infer.h"
#include "static/options.h"
#include "store/evidence.h"
#include "store/publish.h"

/* When the plan is inferred from the code. */
typedef enum {
	TIA_INFER_NEVER,
	TIA_INFER_FOR_CHANGES, /* for a question about a change, if there is no map */
	TIA_INFER_FOR_EDITS,   /* without a map, also for the edits in the work tree */
	TIA_INFER_ALWAYS,
} TiaInferring;

/*
 * A question about which tests to run. With nothing set, it is "what lacks a valid pass in this
 * work tree?".
 */
typedef struct {
	const char *since;	  /* what the change from there to the work tree can affect */
	const char *range;	  /* likewise for a commit, A..B or A...B */
	gboolean staged;	  /* likewise from HEAD to the index */
	const char *map_revision; /* go by this commit's note */
	const char *const *pytest_arguments; /* may be NULL */
	const char *const *variables;	     /* that C code reads; may be NULL */
	gboolean never_collects; /* start no survey, since all tests are about to run anyway */
	TiaInferring inferring;
	TiaInferOptions inference;
} TiaQuery;

/*
 * The answer, with all that it rests on. It compares two ends: an older commit or a map, and a
 * newer commit or the work tree.
 */
typedef struct {
	char *head;		 /* the commit at the newer end, or below the work tree */
	TiaSnapshot *snapshot;	 /* the newer end */
	TiaEvidence *evidence;	 /* never NULL */
	TiaImpact *impact;	 /* of `snapshot` on the map; NULL if the plan is not measured */
	TiaInference *inference; /* NULL if the plan is not inferred */
	TiaPlan *plan;		 /* owned by one of those two; without them it selects everything */
	TiaMeasure *measure;	 /* NULL unless tests are left out of a run with coverage */
	gboolean overlooks_failure; /* the user named the map, and the work tree's has failed */
} TiaSelection;

/*
 * Finds a map, and plans from that; else from a coverage note, or from the code. Borrows both
 * arguments, which must outlive the result.
 */
TiaSelection *tia_selection_new(TiaProject *project, const TiaQuery *query, GError **error);
/* Puts the tests that are likeliest to fail first. */
void tia_selection_prioritize(const TiaSelection *selection);
/* Has each reason say where in its slot the difference lies. That text must not be published. */
void tia_selection_add_slot_paths(const TiaSelection *selection);
void tia_selection_free(TiaSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSelection, tia_selection_free)

/* For reports on it that others will read. */
TiaPublisher *tia_selection_publisher(const TiaSelection *selection);

#endif
