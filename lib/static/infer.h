#ifndef TIA_STATIC_INFER_H
#define TIA_STATIC_INFER_H

#include "select/plan.h"
#include "static/graph.h"

/* How far a change is followed. */
typedef enum {
	TIA_LEVEL_MODULE,  /* to the test files that reach it */
	TIA_LEVEL_PACKAGE, /* to the tests of its package and of those that depend on that */
	TIA_LEVEL_PATH,	   /* to the tests of its package */
} TiaLevel;

/* What a plan chooses from. */
typedef enum {
	TIA_SUBJECT_SUITE,	/* the test files that tia.command comes upon */
	TIA_SUBJECT_PACKAGES,	/* those of every package, wherever pytest has to start for them */
	TIA_SUBJECT_BENCHMARKS, /* ASV's */
} TiaSubject;

typedef struct {
	TiaLevel level;
	TiaSubject subject;
	const char *const *source_roots; /* relative to the repository's root; may be NULL */
} TiaInferOptions;

/* A plan from the code alone. Its choices are whole test files, or benchmarks. */
typedef struct {
	TiaGraph *graph;
	TiaPlan *plan;
	const TiaCause **causes; /* for each file of the graph, how a change reaches it, or NULL */
} TiaInference;

/*
 * Plans for the change from `older` to `snapshot`, which it borrows. `failed` holds the paths of
 * test files that did not pass when they last ran.
 */
TiaInference *tia_inference_new(TiaSnapshot *snapshot, const TiaTree *older,
				const TiaInferOptions *options, const GPtrArray *failed,
				GError **error);
void tia_inference_free(TiaInference *inference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaInference, tia_inference_free)

/* Whether a file holds a test that one of these patterns names; see TiaSettings.always. */
gboolean tia_file_matches_tests(const TiaGraphFile *file, const char *const *patterns);

#endif
