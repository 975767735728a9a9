#ifndef TIA_RECORDER_CALLERS_H
#define TIA_RECORDER_CALLERS_H

/* Finds out on whose behalf something happens. All of this needs the lock. */

#include "recorder/known.h"
#include "recorder/sightings.h"
#include "recorder/stack.h"

/* The nearest code outside the standard library, and the way from there. */
typedef struct {
	TiaOwner owner;
	unsigned marks;
	TiaReach keeps;	     /* how far it carries what it reads */
	const TiaCall *call; /* NULL if there is no such code */
} TiaCaller;

/* `skipped` counts the recorder's own Python frames that lead here. */
TiaCaller tia_caller(int skipped);
/* Whether a line's number that is read now can reach the project, or is read by it directly. */
bool tia_caller_shows_lines(bool only_directly);
/* Before the recorder has started: whether a tool is on the stack, and whether the project is. */
bool tia_early_caller(bool *is_project);
TiaOwner tia_owner_of(const char *file);
/* The project's path for the file of a module or a code object, or NULL. */
const char *tia_source_of(const char *file);

/* Gives the folders of the standard library and of pytest's package. */
void tia_callers_start(const char *standard, const char *packages);
/* A test has started a pytest of its own. */
void tia_callers_set_nested(bool value);
/* The last test is over, so a plugin can affect none. */
void tia_callers_set_reporting(void);

#endif
