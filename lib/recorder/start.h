#ifndef TIA_RECORDER_START_H
#define TIA_RECORDER_START_H

/* Joins the run, and hides the variables that led here. Call it once, under the guard. */
void tia_start(void);
/* Finds out whether the program is a Python whose recorder is going to start. Takes the guard. */
void tia_start_program(void);
/* The variables that this program was started with. */
char *const *tia_first_environment(void);
/* From now on, a Python counts like any other program. Takes the guard itself. */
void tia_start_as_foreign(void);

#endif
