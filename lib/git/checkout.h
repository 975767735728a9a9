#ifndef TIA_GIT_CHECKOUT_H
#define TIA_GIT_CHECKOUT_H

#include "base/scratch.h"
#include "git/repo.h"

/*
 * A commit in a temporary work tree, with its submodules and with the user's ignored files. No hook
 * runs for it. While it lives, this process lacks GIT_DIR and the like, which would lead git back
 * to the user's work tree.
 */
typedef struct {
	const TiaRepo *origin;
	char *root;	    /* with symbolic links resolved */
	TiaScratch *holder; /* the directory around it */
	GStrv variables;    /* "NAME=value" of those that were taken out of the environment */
} TiaCheckout;

/* Borrows `origin`, which must outlive it. */
TiaCheckout *tia_checkout_new(const TiaRepo *origin, const char *commit, GError **error);
/* Removes it from the disk and from git's list of work trees. */
void tia_checkout_free(TiaCheckout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaCheckout, tia_checkout_free)

/* The checkout as a repository. The user's .gittia applies if the commit has none. */
TiaRepo *tia_checkout_open(const TiaCheckout *checkout, GError **error);

/* Removes the checkouts that killed processes have left behind. */
void tia_checkout_sweep(const TiaRepo *repo);

#endif
