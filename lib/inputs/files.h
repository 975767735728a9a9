#ifndef TIA_INPUTS_FILES_H
#define TIA_INPUTS_FILES_H

#include "git/tree.h"

/* The files that tests would find: those of a tree, and on disk those that git ignores. */
typedef struct {
	TiaRepo *repo;
	const TiaTree *tree;
	gboolean is_bare;	     /* what `tree` lacks counts as absent, even if it is on disk */
	GHashTable *digests;	     /* path -> TiaDigest, for those that have been looked at */
	GHashTable *layouts;	     /* path -> TiaLayout, see layouts.h; NULL until it is needed */
	TiaTree *work_tree;	     /* where `tree` is not that; NULL until it is needed */
	GPtrArray *other_submodules; /* NULL until it is needed */
} TiaFiles;

/* Borrows both arguments. */
TiaFiles *tia_files_new(TiaRepo *repo, const TiaTree *tree);
void tia_files_free(TiaFiles *files);

/* For a path that is relative to the root or absolute already. */
char *tia_files_absolute(const TiaFiles *files, const char *path);
/* A file's content, or NULL if there is no such file. */
GBytes *tia_files_read(TiaFiles *files, const char *path);

/*
 * Borrowed: the paths of the submodules that are checked out otherwise than the tree says. Their
 * files can only be read from disk, so tia_files_is_unknown() is true for any path in them.
 */
const GPtrArray *tia_files_other_submodules(TiaFiles *files);
gboolean tia_files_is_unknown(TiaFiles *files, const char *path);

/* The value of TIA_FACT_READ. It stays as it was first seen, until tia_files_forget(). */
TiaDigest tia_files_digest(TiaFiles *files, const char *path);
void tia_files_forget(TiaFiles *files);

/* The values of TIA_FACT_PROBE, TIA_FACT_LIST and TIA_FACT_MODULE. */
TiaDigest tia_observe_probe(TiaFiles *files, const char *path);
TiaDigest tia_observe_list(TiaFiles *files, const char *path);
TiaDigest tia_observe_module(TiaFiles *files, const char *stem);

/* The digest that a tree would have for this file, were it committed as it is. */
TiaDigest tia_observe_disk(const char *absolute);

/* Whether git, Python or pytest keeps its own files under this name. No listing counts those. */
gboolean tia_is_bookkeeping(const char *name);

#endif
