#ifndef TIA_RECORDER_CHILDREN_H
#define TIA_RECORDER_CHILDREN_H

/*
 * Follows new processes and programs. The parent names the log of each, and one that leaves no log
 * of that name was not followed. All of this needs the guard.
 */

#include "recorder/run.h"

#include <stddef.h>

/* What a new process or program is to be. */
typedef struct {
	TiaRole role; /* TIA_ROLE_NONE if it is not observed */
	uint32_t log;
	uint32_t family;
	bool is_followed; /* the recorder is to be loaded into it */
} TiaBirth;

/* Comes before a program is started. `searches` is for the functions that go through PATH. */
TiaBirth tia_child_plan(const char *path, bool searches, char *const *environment);
void tia_child_failed(const TiaBirth *birth);

/* The sizes that the next function needs for its two buffers, in pointers and in bytes. */
void tia_child_measure(char *const *environment, size_t *n_entries, size_t *text_size);
/* Fills `entries` with an environment that loads the recorder, which will take itself out again. */
void tia_child_environment(const TiaBirth *birth, char *const *environment, char **entries,
			   char *text);
/* Takes the recorder out of an environment again, in place. */
void tia_child_restore(char **environment);

TiaBirth tia_fork_plan(void);
void tia_fork_become(const TiaBirth *birth);

/*
 * A forkserver's worker belongs to whoever has asked for it, and tells that by its socket's name.
 */
void tia_fork_ask(int socket);
void tia_fork_accept(int socket);

/* Sees the children that are still running, since they may go on to serve the next test. */
void tia_children_see_running(void);
/* Whether the launcher has left a process running, or talked to one. */
bool tia_launcher_serves(void);

#endif
