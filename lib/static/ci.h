#ifndef TIA_STATIC_CI_H
#define TIA_STATIC_CI_H

#include "git/repo.h"

/* What a CI service tells of the build. */

/*
 * These return the commit that the CI's variables say HEAD is to be compared with. Where everything
 * has to run instead, they return NULL and set *why, for g_free().
 */
char *tia_ci_base_of_gitlab(const TiaRepo *repo, char **why);
char *tia_ci_base_of_github(const TiaRepo *repo, char **why);

/* Whether a pattern of tia.fullBranch matches. */
gboolean tia_is_full_branch(const TiaRepo *repo, const char *branch);

#endif
