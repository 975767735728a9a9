#ifndef TIA_STATIC_CI_H
#define TIA_STATIC_CI_H

#include "git/repo.h"

/* What a CI service needs to know of a repository, and what it tells of the build. */

/*
 * These return the commit that the CI's variables say HEAD is to be compared with. Where everything
 * has to run instead, they return NULL and set *why, for g_free().
 */
char *tia_ci_base_of_gitlab(const TiaRepo *repo, char **why);
char *tia_ci_base_of_github(const TiaRepo *repo, char **why);

/* Guesses for a new workflow. The command installs the project and its test tools. */
const char *tia_ci_install_command(const TiaRepo *repo);
char *tia_ci_default_branch(const TiaRepo *repo);

#endif
