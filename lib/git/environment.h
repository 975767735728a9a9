#ifndef TIA_GIT_ENVIRONMENT_H
#define TIA_GIT_ENVIRONMENT_H

#include <glib.h>

/* This process's variables as tests are to get them: without those that git has added. */
GStrv tia_test_environment(void);

#endif
