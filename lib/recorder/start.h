#ifndef TIA_RECORDER_START_H
#define TIA_RECORDER_START_H

/* Joins the run, and hides the variables that led here. The guard calls this, once. */
void tia_start(void);
/* The variables that this program was started with. */
char *const *tia_first_environment(void);
/* From now on, a Python counts like any other program. Takes the guard itself. */
void tia_start_as_foreign(void);

/* libc-processes.c */
void tia_watch_forks(void);

#endif
