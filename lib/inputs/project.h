#ifndef TIA_INPUTS_PROJECT_H
#define TIA_INPUTS_PROJECT_H

#include "inputs/database.h"
#include "select/settings.h"

/* A repository with its settings: what every command starts from. */
typedef struct {
	TiaRepo *repo;
	TiaDatabase *database;
	TiaSettings *settings;
	const char *profile;
	char *notes_ref;   /* of that profile */
	GStrv command;	   /* tia.command, split into words */
	char *directory;   /* where it runs, relative to the root: tia.directory, or "" */
	char *origin;	   /* for a temporary checkout, the root of the user's own; else NULL */
	gint64 start_time; /* of the command, on the monotonic clock */
} TiaProject;

/* The project of the current directory. */
TiaProject *tia_project_open(GError **error);
/* Takes `repo`, even when it fails. */
TiaProject *tia_project_new(TiaRepo *repo, GError **error);
void tia_project_free(TiaProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaProject, tia_project_free)

/* The root of the user's own work tree, also for a temporary checkout. */
static inline const char *tia_project_home(const TiaProject *project)
{
	return project->origin ? project->origin : project->repo->root;
}

/* How long the command has run. */
static inline double tia_project_seconds(const TiaProject *project)
{
	return (double)(g_get_monotonic_time() - project->start_time) / G_USEC_PER_SEC;
}

#endif
