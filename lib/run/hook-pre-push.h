#ifndef TIA_RUN_HOOK_PRE_PUSH_H
#define TIA_RUN_HOOK_PRE_PUSH_H

#include "inputs/project.h"
#include "run/hook-verify.h"
#include "run/push.h"

/* What the hook has to show to the user. */
typedef struct {
	TiaAnnounceFunc announce;
	void (*report_failure)(const TiaRepo *repo, const TiaPushedTip *tip, const TiaRun *run);
} TiaPushListener;

/*
 * Checks the push that git describes on standard input, and sends the notes if it may go ahead.
 * `remote` is NULL if the hook's manager gives none. A refusal that is no fault sets no error.
 */
gboolean tia_pre_push(TiaProject *project, const char *remote, const TiaPushListener *listener,
		      GError **error);

#endif
