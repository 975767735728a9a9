#ifndef TIA_GIT_COLOUR_H
#define TIA_GIT_COLOUR_H

#include "git/config.h"

#include <stdio.h>

/* From now on, goes by color.tia or else color.ui. Until then they count as "auto". */
void tia_colour_follow(const TiaConfig *config);

gboolean tia_colour_is_wanted(FILE *out);

/* Whether a person is reading, on something that can move its cursor. */
gboolean tia_is_terminal(FILE *out);

#endif
