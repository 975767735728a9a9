#ifndef TIA_COVERAGE_PATCH_H
#define TIA_COVERAGE_PATCH_H

#include "git/tree.h"

/* A change, and the state that it leads to. */
typedef struct {
	char *from;	/* the commit that it starts from; NULL for none */
	char *to;	/* the commit that it ends at, or that is below the work tree */
	TiaTree *older; /* of `from` */
	TiaTree *newer; /* of `to`, or the work tree */
	GTree *edits;	/* see tia_source_edits() */
	GTree *renames; /* new path -> old path */
	char *label;	/* "2c8cd3a..f00ba12" or "2c8cd3a..work tree" */
} TiaPatch;

/*
 * `range` is a commit, A..B or A...B. Otherwise the change ends at the work tree, and starts where
 * HEAD forked from `since`, or without that, from what has been pushed.
 */
TiaPatch *tia_patch_new(const TiaRepo *repo, const char *range, const char *since, GError **error);
void tia_patch_free(TiaPatch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaPatch, tia_patch_free)

/* The two versions of one of its files. The caller frees them, also if this fails. */
gboolean tia_patch_read(TiaRepo *repo, const TiaPatch *patch, const char *path, GString **older,
			GString **newer, GError **error);
/* The TiaHunk of one of its files. */
GArray *tia_patch_hunks(TiaRepo *repo, const TiaPatch *patch, const char *path, GError **error);

#endif
