#ifndef TIA_REPORT_WORKFLOW_H
#define TIA_REPORT_WORKFLOW_H

#include <stdio.h>

typedef enum {
	TIA_WORKFLOW_GITHUB,
	TIA_WORKFLOW_GITHUB_MONOREPO,
	TIA_WORKFLOW_GITLAB,
	TIA_WORKFLOW_GITLAB_MONOREPO,
	TIA_WORKFLOW_GITLAB_TEMPLATE, /* what a child pipeline's jobs extend */
} TiaWorkflow;

/* `install` is the command that installs the project and its test tools. */
void tia_report_workflow(FILE *out, TiaWorkflow workflow, const char *default_branch,
			 const char *install);

#endif
