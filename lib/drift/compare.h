#ifndef TIA_DRIFT_COMPARE_H
#define TIA_DRIFT_COMPARE_H

#include "drift/replay.h"

/* Two floats are the same if they are within either. */
typedef struct {
	double relative;
	double absolute;
} TiaDriftTolerance;

typedef enum {
	TIA_DRIFT_SAME,
	TIA_DRIFT_DIFFERENT,
	TIA_DRIFT_QUARANTINED, /* it disagrees with itself */
	TIA_DRIFT_UNCOMPARED,  /* one version gave no outcome */
	TIA_DRIFT_N_VERDICTS,
} TiaDriftVerdict;

typedef struct {
	TiaDriftVerdict *verdicts; /* for each input */
	GHashTable *examples;	   /* function -> the two explained answers, as a JSON array */
	json_t *broken_imports; /* module -> how importing it fails, in the newer version alone */
} TiaDriftComparison;

/* Replays inputs, which come function by function and the smallest first, against both versions. */
TiaDriftComparison *tia_drift_compare(const TiaDriftReplayer *replayer, const GArray *inputs,
				      TiaDriftTolerance tolerance, GError **error);
void tia_drift_comparison_free(TiaDriftComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaDriftComparison, tia_drift_comparison_free)

#endif
