#ifndef GIT_TIA_QUERY_H
#define GIT_TIA_QUERY_H

#include "command.h"

#include "run/query.h"

/* The options with which run, select and explain put their question. Each process has one. */
extern const GOptionEntry query_options[];

/* Those of them that shape an inferred plan, and what they say. */
extern const GOptionEntry inference_options[];
gboolean query_read_inference(const TiaRepo *repo, TiaInferOptions *options, GError **error);

/* The question as those options have it. Borrowed. */
TiaQuery *query_get(void);

/* Answers it, and passes any caveats on to the user. */
TiaSelection *query_answer(TiaProject *project, const Arguments *arguments, GError **error);

/* Whether --prioritize has put the answer's tests in order. */
gboolean query_is_prioritized(void);

#endif
