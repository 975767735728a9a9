#ifndef TIA_SELECT_STARS_H
#define TIA_SELECT_STARS_H

#include "select/program.h"

/* What a star import names. */
typedef struct {
	TiaSource *module;   /* NULL if it is not the project's */
	const char *library; /* then its dotted name */
	const char *missing; /* or the dotted name, below `module`, of one that has no source */
} TiaStar;

/*
 * A TiaStar for each module that can give `name` to `source`, through any number of star imports.
 * Borrowed, or NULL for none. Each module is looked at once for a name, whatever the paths to it.
 */
const GArray *tia_stars_providers(TiaProgram *program, TiaSource *source, const char *name);

#endif
