#ifndef TIA_RUN_PUSH_H
#define TIA_RUN_PUSH_H

#include "git/repo.h"

/* A commit that a push puts at the tip of one ref or more. */
typedef struct {
	char *commit;
	char *name;	     /* of the first such ref, in short */
	char *replaced;	     /* the id that this ref has on the remote; NULL if it is new */
	GPtrArray *branches; /* the names of those that are branches, NULL-terminated */
} TiaPushedTip;

/* What a pre-push hook is told. */
typedef struct {
	const TiaRepo *repo;
	char *remote; /* a name or a URL; NULL if unknown */
	/* TiaPushedTip pointers. Deletions, notes, and tags of what the remote has are left out. */
	GPtrArray *tips;
	gboolean carries_notes; /* of git tia's */
} TiaPush;

/* `input` is the hook's standard input. Borrows `repo`. */
TiaPush *tia_push_parse(const TiaRepo *repo, const char *remote, const char *input, GError **error);
void tia_push_free(TiaPush *push);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaPush, tia_push_free)

/* "BASE..TIP" for the commits that a tip brings; the tip alone for a root; NULL for none. */
char *tia_push_range(const TiaPush *push, const TiaPushedTip *tip);

/* Of the commits that the remote lacks, those with a parent and a "Refactor: true" trailer. */
GStrv tia_push_refactorings(const TiaPush *push, GError **error);

/* Whether this process runs under `git push --dry-run`, which git does not tell its hook. */
gboolean tia_push_is_dry(void);

#endif
