#ifndef TIA_RECORDER_FORKS_H
#define TIA_RECORDER_FORKS_H

/* The forks in which git_tia/survey.py digests the state. */

#include "recorder/python.h"

extern const PyMethodDef tia_fork_methods[];

#endif
