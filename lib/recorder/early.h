#ifndef TIA_RECORDER_EARLY_H
#define TIA_RECORDER_EARLY_H

/*
 * What a Python uses before its recorder has started is held back in backlog.c. Most of it is the
 * interpreter's own start, which is compared by its result. All of this needs the guard.
 */

/* The recorder has started: sees what was used before, except for Python's own start. */
void tia_early_adopt(void);
/* Sees all that was held back, as of a program that is no Python. More may be held afterwards. */
void tia_early_release(void);

#endif
