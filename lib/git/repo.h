#ifndef TIA_GIT_REPO_H
#define TIA_GIT_REPO_H

#include "git/config.h"
#include "git/key.h"

typedef struct {
	char *root;	  /* top of the work tree, with symbolic links resolved */
	char *prefix;	  /* the current directory below root: "" or "sub/dir/" */
	char *git_dir;	  /* of this work tree */
	char *common_dir; /* shared by all work trees */
	gboolean sha256;  /* objects are out of libgit2's reach, so there can be no map */
	TiaConfig *config;
	struct git_repository *objects; /* opened on first use; see objects.h */
	TiaKey *key;			/* likewise; see tia_repo_key() */
	GHashTable *answers;		/* name -> id; see tia_repo_open_asking() */
} TiaRepo;

/* Finds the repository as git would from the current directory. */
TiaRepo *tia_repo_open(GError **error);
/*
 * Likewise, and looks up `names` in the same call of git, since each call costs 2 ms. The first
 * tia_repo_lookup() of a name gets that answer, so no ref may change before it.
 */
TiaRepo *tia_repo_open_asking(const char *const *names, GError **error);
void tia_repo_free(TiaRepo *repo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaRepo, tia_repo_free)

/* Borrowed. The key for what notes must not show. */
const TiaKey *tia_repo_key(TiaRepo *repo);

/* The id of the commit that `revision` names. */
char *tia_repo_commit(const TiaRepo *repo, const char *revision, GError **error);

/* The id that `name` resolves to, or NULL if there is none. */
char *tia_repo_lookup(const TiaRepo *repo, const char *name);

/*
 * The two ends of "A..B", "A...B" (from their merge base) or one commit (from its first parent).
 * *from is NULL for a commit with no parent.
 */
gboolean tia_repo_range(const TiaRepo *repo, const char *range, char **from, char **to,
			GError **error);

/* A path as the user typed it, made relative to the root. NULL if it lies outside. */
char *tia_repo_relative(const TiaRepo *repo, const char *typed);

#endif
