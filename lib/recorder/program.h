#ifndef TIA_RECORDER_PROGRAM_H
#define TIA_RECORDER_PROGRAM_H

/* Whether the recorder can be loaded into a program. git tia itself asks this too. */

typedef enum {
	TIA_PROGRAM_ABSENT, /* it cannot be started */
	TIA_PROGRAM_FITS,
	TIA_PROGRAM_DIRECT, /* it goes to the kernel by itself, and is not hurt by LD_PRELOAD */
	TIA_PROGRAM_UNFIT,  /* its loader would complain, or fail */
} TiaProgram;

/*
 * Judges a script by its interpreter. Calls `visit`, unless that is NULL, with each file on the
 * way.
 */
TiaProgram tia_program_inspect(const char *path, void (*visit)(const char *path));

#endif
