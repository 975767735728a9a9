#ifndef TIA_BASE_INSTALLATION_H
#define TIA_BASE_INSTALLATION_H

/* Where the parts of git tia are, in a build tree or once installed. */

/* Names the running program, near which the data is looked for. */
void tia_data_locate(const char *argv0);
/* The directory that holds the Python package git_tia. */
const char *tia_data_dir(void);
/* The native recorder, which need not be there. */
const char *tia_recorder_library(void);

#endif
