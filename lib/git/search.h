#ifndef TIA_GIT_SEARCH_H
#define TIA_GIT_SEARCH_H

#include "git/tree.h"

/*
 * Searches a commit's text files for `names`, one on each line, as whole words. Returns the lines
 * that hold one, or with `is_brief` just the names that were found. It passes over huge files, and
 * those that a partial clone lacks. git grep would read all the text again for each name.
 */
char *tia_search_words(TiaRepo *repo, const TiaTree *commit, const char *names, gboolean is_brief);

#endif
