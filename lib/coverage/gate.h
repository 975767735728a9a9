#ifndef TIA_COVERAGE_GATE_H
#define TIA_COVERAGE_GATE_H

#include "coverage/coverage.h"
#include "coverage/guards.h"
#include "inputs/project.h"

/* A run of changed lines that are all covered or all uncovered, with no other statement between. */
typedef struct {
	const char *path;
	guint first;
	guint last;
	TiaRatio lines;	  /* all of them ran, or none */
	GPtrArray *tests; /* for lines that did not run, the tests to extend; else NULL */
} TiaStretch;

typedef struct {
	const char *path;
	TiaRatio lines;
} TiaFileShare;

/* How much of a change the reports saw run. Test files are left out. */
typedef struct {
	const TiaPatch *patch;
	char *source;	      /* where the coverage is from */
	TiaRatio lines;	      /* of the changed lines that are executable */
	GArray *files;	      /* TiaFileShare: those that have such lines */
	GArray *covered;      /* TiaStretch */
	GArray *uncovered;    /* TiaStretch */
	GPtrArray *absent;    /* paths of changed code that no report mentions */
	GPtrArray *outdated;  /* paths of changed code that was measured in another version */
	gboolean is_withheld; /* the note withholds some content, which may be why */
	double threshold;     /* a percentage; negative for none */
} TiaGate;

/*
 * The coverage to judge the newer end of a patch by: `reports` (may be NULL), else whichever is
 * newer of the nearest note and the reports at their usual paths, else NULL.
 */
gboolean tia_gate_coverage(TiaProject *project, const TiaPatch *patch, const char *const *reports,
			   const char *format, TiaCoverage **coverage, GError **error);

/* Borrows `patch`. */
TiaGate *tia_gate_new(TiaProject *project, const TiaPatch *patch, const TiaCoverage *coverage,
		      TiaGuards *guards, GError **error);
void tia_gate_free(TiaGate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaGate, tia_gate_free)

/* Reads a percentage, or else tia.coverage.failUnder. Without either, the result is negative. */
gboolean tia_gate_threshold(const TiaRepo *repo, const char *text, double *threshold,
			    GError **error);

/* Fails if there is a threshold, and changed code was measured in another version. */
gboolean tia_gate_check_current(const TiaGate *gate, GError **error);
gboolean tia_gate_passes(const TiaGate *gate);

#endif
