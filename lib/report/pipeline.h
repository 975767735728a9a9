#ifndef TIA_REPORT_PIPELINE_H
#define TIA_REPORT_PIPELINE_H

#include "inputs/snapshot.h"

#include <glib.h>
#include <stdio.h>

/* The hidden job that all others extend, and its file unless tia.ciTemplate names another. */
#define TIA_GITLAB_TEMPLATE_JOB ".tia-job"
#define TIA_GITLAB_TEMPLATE_FILE ".gitlab/tia.yml"

/* A child pipeline of `jobs`, which holds TiaCiJob. They extend the template, if there is one. */
gboolean tia_report_gitlab(FILE *out, const TiaSnapshot *snapshot, const GPtrArray *jobs,
			   GError **error);

/* A matrix on one line. Fails if GitHub would refuse that many jobs. */
gboolean tia_report_github(FILE *out, const GPtrArray *jobs, GError **error);

#endif
