#ifndef TIA_RECORDER_CALLERS_H
#define TIA_RECORDER_CALLERS_H

/* Finds out on whose behalf something happens. All of this needs the lock. */

#include "recorder/sightings.h"
#include "recorder/stack.h"

/* native.py has the same numbers, for these and for the marks. */
typedef enum {
	TIA_BY_PROJECT,
	TIA_BY_LIBRARY,
	TIA_BY_STANDARD,
	TIA_BY_TOOL,	/* for its own ends, which are no test's */
	TIA_BY_AGENT,	/* pytest or one of its parts, at the project's request */
	TIA_BY_RUNNER,	/* a tool, or an agent in a pytest that a test has started */
	TIA_BY_SERVANT, /* of pytest, and of any project that uses it too */
} TiaOwner;

/* What is known of a function. */
enum {
	TIA_MARK_IMPORTING = 1 << 0, /* a library is being imported, for whoever comes to use it */
	TIA_MARK_PATCHES = 1 << 1,   /* it imports what a patch names */
	TIA_MARK_PARENT_IMPORT = 1 << 3, /* the import system asks for a module's package */
	TIA_MARK_HOUSEKEEPING = 1 << 4,
	TIA_MARK_KIND_ONLY =
		1 << 5, /* a stat() tells it no more than what kind of thing is there */
	TIA_MARK_SETS_VARIABLE = 1 << 6,
	TIA_MARK_COPIES = 1 << 7,
	TIA_MARK_SEEKS_PROXIES = 1 << 8,
	TIA_MARK_SEEKS_TQDM = 1 << 9,
	TIA_MARK_EXPANDS_VALUE = 1 << 10,
	TIA_MARK_STARTS_WORKER = 1 << 11,
	TIA_MARK_STARTS_SERVER = 1 << 12,
	TIA_MARK_ASKS_SERVER = 1 << 13,
	TIA_MARK_SPAWNS = 1 << 14,
	TIA_MARK_INVENTS_NAME = 1 << 15,
	TIA_MARK_LOADS = 1 << 16,
};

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
