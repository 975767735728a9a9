#ifndef TIA_STATIC_BASE_H
#define TIA_STATIC_BASE_H

#include "git/repo.h"

/*
 * These return the commit that the CI's variables say HEAD is to be compared with. Where everything
 * has to run instead, they return NULL and set *why, for g_free().
 */
char *tia_base_of_gitlab(const TiaRepo *repo, char **why);
char *tia_base_of_github(const TiaRepo *repo, char **why);

#endif
