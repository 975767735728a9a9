#ifndef TIA_STORE_PUBLISH_H
#define TIA_STORE_PUBLISH_H

#include "inputs/project.h"
#include "map/map.h"
#include "select/plan.h"

/* Takes what the commit does not show out of a report that others will read. */
typedef struct TiaPublisher TiaPublisher;

/*
 * Borrows `project`. `local_base` is the commit of the local map that was compared with, whose
 * files need not have been tracked. It is NULL for a comparison with a note or a commit.
 */
TiaPublisher *tia_publisher_new(const TiaProject *project, const char *commit,
				const char *local_base);
/* Also hides the uncommitted edits that a local map has seen. */
void tia_publisher_add_local_map(TiaPublisher *publisher, const TiaMap *map);
void tia_publisher_free(TiaPublisher *publisher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaPublisher, tia_publisher_free)

/* Whether the commit has a path, or has removed it. */
gboolean tia_publisher_shows(const TiaPublisher *publisher, const char *path);
/* `is_private` as for TIA_TEST_UNSHOWN_ID. */
char *tia_publish_id(const TiaPublisher *publisher, const char *id, gboolean is_private);
/* A copy in which each reason names only the change that it starts from. It borrows from `plan`. */
TiaPlan *tia_publish_plan(const TiaPublisher *publisher, const TiaPlan *plan);

#endif
