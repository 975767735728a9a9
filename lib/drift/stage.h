#ifndef TIA_DRIFT_STAGE_H
#define TIA_DRIFT_STAGE_H

#include "drift/recording.h"
#include "git/tree.h"

typedef enum {
	TIA_DRIFT_BEFORE,
	TIA_DRIFT_AFTER,
} TiaDriftSide;

/* One directory that shows either of two versions, so that both run from the same path. */
typedef struct {
	const TiaRepo *repo;
	const TiaDriftRecording *recording;
	const TiaTree *work_tree;
	const TiaTree *trees[2]; /* by side */
	GPtrArray *differing;	 /* the paths in which they differ, sorted */
	char *directory;
	const TiaTree *shown; /* NULL until the directory is filled */
} TiaDriftStage;

/* Borrows all arguments. Any of the trees may be the same. It writes nothing yet. */
TiaDriftStage *tia_drift_stage_new(const TiaRepo *repo, const TiaDriftRecording *recording,
				   const char *scratch, const TiaTree *work_tree,
				   const TiaTree *before, const TiaTree *after);
void tia_drift_stage_free(TiaDriftStage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaDriftStage, tia_drift_stage_free)

gboolean tia_drift_stage_show(TiaDriftStage *stage, TiaDriftSide side, GError **error);

/* A file as a checkout would have it. Empty if the version lacks it; NULL only on an error. */
GBytes *tia_drift_stage_read(const TiaDriftStage *stage, TiaDriftSide side, const char *path,
			     GError **error);

#endif
