#ifndef TIA_REPORT_WORKFLOW_H
#define TIA_REPORT_WORKFLOW_H

#include "static/ci-setup.h"

#include <stdio.h>

typedef enum {
	TIA_WORKFLOW_GITHUB,
	TIA_WORKFLOW_GITHUB_MONOREPO,
	TIA_WORKFLOW_GITLAB,
	TIA_WORKFLOW_GITLAB_MONOREPO,
	TIA_WORKFLOW_GITLAB_TEMPLATE, /* what a child pipeline's jobs extend */
} TiaWorkflow;

void tia_report_workflow(FILE *out, TiaWorkflow workflow, const TiaCiSetup *setup);

#endif
