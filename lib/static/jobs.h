#ifndef TIA_STATIC_JOBS_H
#define TIA_STATIC_JOBS_H

#include "static/infer.h"

/* One job of a pipeline. */
typedef struct {
	char *name;		   /* no other job has it */
	const char *kind;	   /* "lint", "smoke" or "test" */
	const TiaPackage *package; /* NULL in a baseline job */
	char *command;		   /* for sh, at the repository's root */
	char *reason;
} TiaCiJob;

/* The baseline jobs, then a TiaCiJob for each affected package. They borrow from `inference`. */
GPtrArray *tia_jobs_of(const TiaInference *inference);

#endif
