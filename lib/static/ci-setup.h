#ifndef TIA_STATIC_CI_SETUP_H
#define TIA_STATIC_CI_SETUP_H

#include "git/repo.h"

/* What a new workflow has to know of a repository. Most of it is guessed from its files. */
typedef struct {
	char *default_branch;
	const char *const *full_branches; /* tia.fullBranch */
	char *wheel;			  /* the URL of git tia's, or "" if none is known */
	char *python;			  /* a version, such as "3.13" */
	gboolean is_plain_pin;		  /* .python-version holds that, and nothing else */
	const char *install; /* lines of commands, for the project and its test tools */
	gboolean makes_venv; /* they install into .venv */
} TiaCiSetup;

/*
 * The URL is `wheel` (may be NULL), else tia.wheel, else the one that this program was installed
 * from. Borrows from `repo`.
 */
TiaCiSetup *tia_ci_setup_new(const TiaRepo *repo, const char *wheel, GError **error);
void tia_ci_setup_free(TiaCiSetup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaCiSetup, tia_ci_setup_free)

#endif
