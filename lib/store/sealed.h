#ifndef TIA_STORE_SEALED_H
#define TIA_STORE_SEALED_H

/* The sealed forms that seal.c writes and unseal.c reads. */

#include "base/path.h"
#include "git/key.h"
#include "map/fact.h"

/*
 * Starts a path outside the repository. Two numbers follow: how many components it shares with the
 * root, and how many more the root has. Then come a "/" and the tokens of all its components.
 */
#define TIA_OUTSIDE "outside "

/* A key of TIA_FACT_OPAQUE. It replaces a fact that a note must not give away. */
#define TIA_WITHHELD_CODE "code that the note withholds"

#define TIA_LABEL_FILE "file"
#define TIA_LABEL_PRINT "fingerprint"

/* The same whether or not the fact's key has tokens in it. */
static inline TiaDigest tia_seal_value(const TiaKey *key, const TiaFact *fact, TiaDigest value)
{
	g_autofree char *token = tia_key_token(key, tia_path_name(fact->key));
	g_autofree char *label = g_strdup_printf("%d %s", fact->kind, token);
	return tia_key_digest(key, label, value);
}

#endif
