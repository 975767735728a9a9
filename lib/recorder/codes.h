#ifndef TIA_RECORDER_CODES_H
#define TIA_RECORDER_CODES_H

/* The code objects that are watched, and what it means when one starts or ends. Needs the GIL. */

#include "recorder/sightings.h"
#include "recorder/stack.h"

typedef enum {
	TIA_CODE_PLAIN,
	/* The end of these matters too. */
	TIA_CODE_CLASS,
	TIA_CODE_MODULE,
	TIA_CODE_FILLER, /* it may fill a cache */
	TIA_CODE_SPIED,	 /* of the standard library; the plugin wants its argument and its result */
} TiaCodeRole;

/* It lives as long as its code object, and does not keep that alive. */
typedef struct {
	TiaCodeRole role;
	TiaSighting *sighting; /* NULL until it has run */
	const char *kind, *path;
	int line;
	unsigned rank;	     /* how many of its name come before it in its source */
	unsigned calls;	     /* since it was last armed */
	unsigned open_calls; /* whose end the plugin is waiting for */
	unsigned lane;
	uint32_t era;	  /* in which it has that lane */
	bool is_disarmed; /* some of its events may be off */
	bool is_outlined; /* it is the project's source */
	bool is_stood_in; /* the plugin says what its lookups of globals depend on */
	bool has_argument;
	bool is_wrapper; /* see wrappers.h */
	/* A filler that other tasks may work for, so that it runs on while suspended. */
	bool awaits;
	bool is_lookup;		  /* a module's __getattr__ */
	bool is_wrapped;	  /* a filler that a cache lies around */
	PyObject *before, *after; /* the plugin's functions for its start and its end, or NULL */
} TiaWatch;

bool tia_codes_start(void);
/* NULL if the code is not watched. */
TiaWatch *tia_watch_of(PyObject *code);

/*
 * Each returns whether further such events are needed until the code is armed again, or -1 for an
 * exception. `frame` is the call's frame object if it has to be kept alive, else NULL.
 */
int tia_code_starts(TiaWatch *watch, PyObject *code, const TiaCall *call, PyObject *frame);
/* `outcome` is what was returned, yielded or, with `has_failed`, raised. */
int tia_code_ends(TiaWatch *watch, const TiaCall *call, PyObject *outcome, bool has_failed);
void tia_code_hit(TiaWatch *watch);
/* A start of which the plugin need not hear, as when an exception is thrown into a generator. */
void tia_code_enter(TiaWatch *watch);

/* Has tia_codes_rearm() arm this code again. */
void tia_code_disarm(TiaWatch *watch, PyObject *code);
void tia_codes_rearm(void);

extern const PyMethodDef tia_code_methods[];

#endif
