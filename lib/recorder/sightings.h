#ifndef TIA_RECORDER_SIGHTINGS_H
#define TIA_RECORDER_SIGHTINGS_H

/*
 * A sighting is one thing that a test depends on, such as a function or a file. A child may be
 * killed at any time, so it writes each to its log at once. pytest keeps them until its plugin
 * takes them, and decides whose they are. All of this needs the lock.
 */

#include "recorder/busy.h"
#include "recorder/stack.h"
#include "recorder/table.h"

#include <stdbool.h>
#include <stdint.h>

/* Who else depends on something, besides whoever is running. native.py has the same numbers. */
typedef enum {
	TIA_REACH_OWN,
	TIA_REACH_SESSION,
	TIA_REACH_LATER_TESTS,
	TIA_REACH_TEMPLATES,
	TIA_REACH_TEST_FILE,
	TIA_N_REACHES,
} TiaReach;

/* How a file is used. */
typedef enum {
	TIA_USE_READ,
	/*
	 * A stat(), which counts as reading, unless the caller only asks what kind of thing it is.
	 */
	TIA_USE_MEASURE,
	TIA_USE_PROBE,
	TIA_USE_LIST,
} TiaUse;

typedef struct {
	const char *kind;
	const char *key;
	void *number;	  /* Python's, once it has given one */
	uint32_t log;	  /* that it was last written to */
	uint32_t stretch; /* in which it was last kept */
	uint8_t reaches;  /* with which it was kept there, as bits */
	TiaLanes lanes;	  /* likewise */
	int line;
} TiaSighting;

typedef struct {
	TiaSighting *sighting;
	const char *path; /* of the statement that was being executed at import, or NULL */
	int line;
	TiaReach reach;
	TiaLanes lanes;
} TiaKept;

/* NULL if memory has run out. */
TiaSighting *tia_sighting(const char *kind, const char *key, int line);
void tia_see_again(TiaSighting *sighting, TiaReach reach);
/* Whether seeing it again would add anything. The GIL will do for the lock. */
bool tia_sighting_is_due(const TiaSighting *sighting);
void tia_see(const char *kind, const char *key, TiaReach reach);
/* `command` names the child in case it leaves no log. */
void tia_see_child(uint32_t log, const char *command);
/* Sees a file that another family of processes has made, and so all that they saw. */
void tia_see_product(uint32_t family, TiaReach reach);
/* Sees that child again, if this process has seen it before. */
void tia_see_child_again(uint32_t log);
/* Something ran that the recorder cannot see into, and that tia.harmless can name. */
void tia_see_unfollowed(const char *command);

/* Swaps the TiaKept so far with an empty list. */
void tia_sightings_take(TiaList *empty);
void tia_sightings_put_back(const TiaList *taken);

/* A module or class body that is being executed. To enter and leave one also needs the GIL. */
typedef struct {
	const char *path; /* which is never freed */
	PyObject *code;
	const TiaCall *call;
	PyObject *frame; /* a reference that keeps the call readable, or NULL if its end is sure */
	bool is_import;
} TiaBody;

void tia_body_enter(const TiaBody *body);
/* Hands back its frame. */
PyObject *tia_body_leave(const TiaCall *call);
bool tia_is_in_body(void);
/* Whether the innermost body runs for an import of the project's, and not as a script. */
bool tia_is_importing(void);
/* Returns the path of the statement that is being executed, or NULL. */
const char *tia_statement(int *line);

/* Appends to a child's log, which is made if need be. */
bool tia_log_append(uint32_t log, const char *text, size_t length);
/* Says in each log that a child has failed to write to that it vouches for nothing. */
void tia_logs_mark_broken(void);

#endif
