#ifndef TIA_RECORDER_FOLDERS_H
#define TIA_RECORDER_FOLDERS_H

/* The files and folders that pytest's process makes, for git_tia/folders.py. */

#include "recorder/python.h"

/* These need the lock, and take plain paths. */
void tia_folders_made(const char *plain);
/* A test has looked into a folder that the run has made. */
void tia_folders_used(const char *plain, bool is_listed);

extern const PyMethodDef tia_folder_methods[];

#endif
