#ifndef TIA_GIT_SEARCH_H
#define TIA_GIT_SEARCH_H

#include "git/tree.h"

/*
 * The lines of a commit's text files that hold one of `names` as a whole word. With `is_brief`, it
 * is just those names. Both have one to a line. Huge files are left out, and what a partial clone
 * lacks.
 *
 * git grep does the same, but reads all the text again for each name.
 */
char *tia_search_words(TiaRepo *repo, const TiaTree *commit, const char *names, gboolean is_brief);

#endif
