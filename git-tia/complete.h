#ifndef GIT_TIA_COMPLETE_H
#define GIT_TIA_COMPLETE_H

/*
 * `git tia --complete WORD...` prints what the last word could become, each with a tab and a
 * description. It prints nothing where a file is due. The words are dispatched as usual, so the
 * tables that parse a command line also complete it.
 */

#include "syntax.h"

/* Takes the last word off `words`. From now on, commands complete and do not run. */
void completion_begin(char **words);
gboolean completion_is_wanted(void);

void complete_commands(const NamedCommand *commands);
void complete_arguments(const Syntax *syntax);

#endif
