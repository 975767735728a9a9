#ifndef TIA_GIT_TREE_H
#define TIA_GIT_TREE_H

#include "base/digest.h"
#include "git/repo.h"

enum {
	TIA_MODE_FILE = 0100644,
	TIA_MODE_EXECUTABLE = 0100755,
	TIA_MODE_LINK = 0120000,
	TIA_MODE_SUBMODULE = 0160000,
};

typedef struct {
	const char *path; /* relative to the root */
	const char *blob; /* its id, in hex; a submodule's commit */
	guint mode;	  /* as git has it */
	TiaDigest digest; /* of blob and mode */
} TiaTreeEntry;

TiaDigest tia_tree_digest(const char *blob, guint mode);

/* The files of a commit, of the index or of the work tree. Ignored files are never listed. */
typedef struct {
	GArray *entries;       /* TiaTreeEntry, sorted by path */
	gboolean is_work_tree; /* content is on disk, and not always in the object database */
	gboolean has_edits;    /* the work tree differs from the index in a tracked file */
	GStringChunk *strings; /* holds the entries' text */
} TiaTree;

/* A NULL commit gives the empty tree. */
TiaTree *tia_tree_of_commit(const TiaRepo *repo, const char *commit, GError **error);
TiaTree *tia_tree_of_index(const TiaRepo *repo, GError **error);
/* Tracked and untracked files, as they are on disk now. */
TiaTree *tia_tree_of_work_tree(const TiaRepo *repo, GError **error);
void tia_tree_free(TiaTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaTree, tia_tree_free)

static inline const TiaTreeEntry *tia_tree_at(const TiaTree *tree, guint index)
{
	return &g_array_index(tree->entries, TiaTreeEntry, index);
}

const TiaTreeEntry *tia_tree_find(const TiaTree *tree, const char *path);

/* The entries below a directory are those from *first up to the result. "" is the root. */
guint tia_tree_below(const TiaTree *tree, const char *dir, guint *first);
gboolean tia_tree_has_dir(const TiaTree *tree, const char *dir);

/* As a file or as a directory. */
gboolean tia_tree_holds(const TiaTree *tree, const char *path);
/* The symbolic link that a path leads through, or NULL. */
const TiaTreeEntry *tia_tree_link_above(const TiaTree *tree, const char *path);
gboolean tia_tree_equal(const TiaTree *a, const TiaTree *b);

gboolean tia_tree_entry_is_link(const TiaTreeEntry *entry);
gboolean tia_tree_entry_is_submodule(const TiaTreeEntry *entry);

/* The id of a blob with exactly this content. */
char *tia_blob_id(const void *content, gsize length);

#endif
