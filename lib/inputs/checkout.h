#ifndef TIA_INPUTS_CHECKOUT_H
#define TIA_INPUTS_CHECKOUT_H

#include "inputs/files.h"

/*
 * The value of TIA_FACT_CHECKOUT: what git would tell a test about the checkout. `commit` is the
 * one that `files` are of, or NULL.
 */
TiaDigest tia_observe_checkout(const TiaFiles *files, const char *commit, const char *part);

#endif
