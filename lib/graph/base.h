#ifndef TIA_GRAPH_BASE_H
#define TIA_GRAPH_BASE_H

#include "repo/repo.h"

/*
 * These return the commit that the CI's variables say HEAD is to be compared with. Where everything
 * has to run instead, they return NULL and set *why, for g_free().
 */
char *tia_base_of_gitlab(const TiaRepo *repo, char **why);
char *tia_base_of_github(const TiaRepo *repo, char **why);

#endif
