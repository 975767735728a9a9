#ifndef TIA_RECORDER_EDGES_H
#define TIA_RECORDER_EDGES_H

/*
 * What an object holds, for a process in which tests go on. This runs no Python code and takes no
 * reference. It needs the GIL, with the garbage collector turned off.
 */

#include "recorder/python.h"

#include <stdint.h>

typedef struct {
	uint64_t label;	    /* tells it from the holder's other edges */
	uint64_t value;	    /* equal for the same object, and for equal numbers and text */
	PyObject *object;   /* what is held; NULL for the bytes of a buffer or a position */
	PyObject *target;   /* the same, or NULL if there is nothing to see inside it */
	PyObject *key;	    /* in a dict, or NULL */
	const char *member; /* the name of a slot, or NULL */
	bool is_attribute;
	bool is_optional; /* it comes and goes as a cache is used */
} TiaHeld;

typedef void (*TiaHeldFunc)(const TiaHeld *held, void *data);

/* Comes before the rest, whenever Python code has run. `plain` is any class of Python code. */
void tia_edges_begin(PyObject *plain);
bool tia_is_walkable(PyObject *object);
/* The number of its items, or 0 if it is no built-in container. */
size_t tia_count_items(PyObject *object);
void tia_each_held(PyObject *object, TiaHeldFunc func, void *data);
const char *tia_kind_name(const PyObject *object);
/* What its class or a base has under that name, or NULL. */
PyObject *tia_member_of(PyObject *object, const char *name);
/* Whether its class has a descriptor that keeps a result under that name. */
bool tia_is_computed(PyObject *object, PyObject *name);

/* A digest of what an object holds goes into notes, so it is too short to give a value away. */
#define TIA_SHORT 0xffff

typedef enum {
	TIA_STILL,
	TIA_ITERATOR,
	TIA_TWISTER, /* a random.Random */
	TIA_DATABASE,
} TiaMotion;

TiaMotion tia_motion_of(PyObject *object);

#define TIA_TWISTER_WORDS 624
typedef struct {
	size_t count;
	bool is_in_frame; /* while it is being read */
	uint64_t words[1 + TIA_TWISTER_WORDS];
} TiaPosition;

/* How far an iterator or a generator of C code has come. A twister's index comes first. */
void tia_position_of(PyObject *object, TiaPosition *position);

#endif
