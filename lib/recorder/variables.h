#ifndef TIA_RECORDER_VARIABLES_H
#define TIA_RECORDER_VARIABLES_H

/* C code has asked for a variable. Needs the guard. */
void tia_variable_read(const char *name);
/* os.environ is a copy that Python has made. This watches it from now on. Needs the GIL. */
void tia_variables_watch(void);

#endif
