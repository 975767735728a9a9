#ifndef TIA_INPUTS_TEMP_PROJECT_H
#define TIA_INPUTS_TEMP_PROJECT_H

#include "git/checkout.h"
#include "inputs/project.h"

/* A project as it is at another commit, in a temporary checkout. */
typedef struct {
	TiaCheckout *checkout;
	TiaProject *project; /* shares notes and local state with the user's own */
} TiaTempProject;

/* Borrows `home`, which must outlive it. */
TiaTempProject *tia_temp_project_new(const TiaProject *home, const char *commit, GError **error);
void tia_temp_project_free(TiaTempProject *temp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaTempProject, tia_temp_project_free)

/*
 * Takes `environment`, and returns one in which Python imports from the checkout at `root` what an
 * editable install would have it import from `origin`. `scratch` is a directory that outlives the
 * command.
 */
GStrv tia_temp_project_redirect(GStrv environment, const char *origin, const char *root,
				const char *scratch);

/* Fails if a process with that environment has imported from the origin all the same. */
gboolean tia_temp_project_check_imports(const char *scratch, GError **error);

#endif
