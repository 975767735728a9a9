#ifndef TIA_RECORDER_KNOWN_H
#define TIA_RECORDER_KNOWN_H

/* Facts about modules and their functions. A module is named by its path below the import path. */

#include "recorder/sightings.h"

/* Whose code it is. native.py has the same numbers, for these and for the marks. */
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
	TIA_MARK_KEEPS_NOTHING = 1 << 2, /* of what it reads, unlike the rest of its library */
	TIA_MARK_PARENT_IMPORT = 1 << 3, /* the import system asks for a module's package */
	TIA_MARK_HOUSEKEEPING = 1 << 4,
	TIA_MARK_KIND_ONLY = 1 << 5, /* its stat() only asks what kind of thing is there */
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
	TIA_MARK_BORROWS =
		1 << 17, /* of a C module that it imports, it keeps and returns nothing */
};

typedef struct {
	TiaOwner owner;
	TiaReach keeps;
	const struct TiaKnownFunction *functions; /* the first of its own, or NULL */
} TiaKnownModule;

TiaKnownModule tia_know_standard(const char *path);
TiaKnownModule tia_know_library(const char *path);
unsigned tia_known_marks(const TiaKnownModule *module, const char *function);

#endif
