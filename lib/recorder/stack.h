#ifndef TIA_RECORDER_STACK_H
#define TIA_RECORDER_STACK_H

/*
 * Reads the Python frames of the calling thread, without the GIL. Python lets go of that around a
 * call of the C library, and to wait for it there could deadlock with the caller's own locks.
 */

#include "recorder/python.h"

/* Finds out how this Python lays out its frames, on known ones. Needs the GIL. */
bool tia_stack_learn(void);

/* The interpreter's own record of a call, of which a frame object is only a view. */
typedef struct TiaCall TiaCall;

/* NULL in a thread that runs no Python, and until the layout is known. */
const TiaCall *tia_stack_top(void);
const TiaCall *tia_call_outer(const TiaCall *call);
PyObject *tia_call_code(const TiaCall *call);
/* The offset in bytes of the instruction that is being executed. */
int tia_call_position(const TiaCall *call);
PyObject *tia_call_globals(const TiaCall *call);
/* From 3.11 on. */
PyObject *tia_call_function(const TiaCall *call);
/* Borrows it, or returns NULL if it is not to be had. The code has to take it. Needs the GIL. */
PyObject *tia_call_argument(const TiaCall *call, unsigned position);
const TiaCall *tia_call_of(const PyObject *frame);

/* These return UTF-8, and use `buffer` if the name is not ASCII. */
const char *tia_code_file(const PyObject *code, char *buffer, size_t size);
const char *tia_code_name(const PyObject *code, char *buffer, size_t size);

#endif
