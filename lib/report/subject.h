#ifndef TIA_REPORT_SUBJECT_H
#define TIA_REPORT_SUBJECT_H

#include "run/query.h"

#include <stdio.h>

/* Explains the test or file that the user has named: by its id, its path or its bare name. */
gboolean tia_explain(FILE *out, const TiaSelection *selection, const char *typed, GError **error);

#endif
