#ifndef TIA_INPUTS_VISIT_H
#define TIA_INPUTS_VISIT_H

#include "git/checkout.h"
#include "inputs/project.h"

/* A project as it is at another commit, in a temporary checkout. */
typedef struct {
	TiaCheckout *checkout;
	TiaProject *project; /* shares notes and local state with the user's own */
} TiaVisit;

/* Borrows `home`, which must outlive it. */
TiaVisit *tia_visit_new(const TiaProject *home, const char *commit, GError **error);
void tia_visit_free(TiaVisit *visit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaVisit, tia_visit_free)

/*
 * Takes `environment`, and returns one in which the prelude has Python import from the checkout at
 * `root` what it would import from `origin`. `scratch` is a directory that outlives the command.
 */
GStrv tia_visit_redirect(GStrv environment, const char *origin, const char *root,
			 const char *scratch);

/* Fails if a process with that environment has imported from the origin all the same. */
gboolean tia_visit_check_imports(const char *scratch, GError **error);

#endif
