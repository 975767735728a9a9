#ifndef TIA_BASE_DIGEST_H
#define TIA_BASE_DIGEST_H

#include <glib.h>

/*
 * A 48-bit hash. Digests are only ever compared in pairs, the old value of one thing with its new
 * value, so an edit goes unseen once in 2^48.
 */
typedef guint64 TiaDigest;

#define TIA_DIGEST_BYTES 6
#define TIA_DIGEST_ABSENT ((TiaDigest)0)
/* Stands for content that was never pinned down. No digest of real content equals it. */
#define TIA_DIGEST_UNKNOWN ((TiaDigest)1)
/* Stands for any value at all, as opposed to none. */
#define TIA_DIGEST_PRESENT ((TiaDigest)2)

/* Reads the first TIA_DIGEST_BYTES of a hash as they are. */
TiaDigest tia_digest_load(const guint8 *hash);
void tia_digest_store(TiaDigest digest, guint8 *out);

TiaDigest tia_digest_bytes(const void *data, gsize length);
TiaDigest tia_digest_string(const char *text);
/* Depends on the order of its arguments. */
TiaDigest tia_digest_mix(TiaDigest first, TiaDigest second);

#endif
