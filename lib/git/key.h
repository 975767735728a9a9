#ifndef TIA_GIT_KEY_H
#define TIA_GIT_KEY_H

#include "base/digest.h"
#include "git/config.h"

/*
 * Notes can be public, so what they say of files and variables that are not committed is hashed or
 * encrypted with this secret. Without it, such a value can be neither compared nor guessed.
 */
typedef struct TiaKey TiaKey;

/*
 * GIT_TIA_KEY, else tia.key, else the clone's own, which is made in its git directory if need be.
 */
TiaKey *tia_key_load(const TiaConfig *config, const char *common_dir);
void tia_key_free(TiaKey *key);

/* Tells keys apart. Never 0. */
guint tia_key_id(const TiaKey *key);
/* `label` says what the value is of, so that equal values of two things do not show as equal. */
TiaDigest tia_key_digest(const TiaKey *key, const char *label, TiaDigest value);

/*
 * A token takes the place of a private name in a note. It is TIA_TOKEN_MARK, and then in hex the
 * key's id and a digest of the name under that key.
 */
#define TIA_TOKEN_MARK "#tia"
#define TIA_TOKEN_LENGTH 22
#define TIA_TOKEN_DIGITS 12 /* of the digest */

/* A name that is a token already stays as it is. */
char *tia_key_token(const TiaKey *key, const char *name);
/* Borrowed. The HMAC-SHA256 secret that makes tokens. It gives away nothing else of the key. */
const char *tia_key_token_secret(const TiaKey *key);
/* The first token in a text, or NULL. */
const char *tia_token_find(const char *text);
guint tia_token_key_id(const char *token);

/* Equal bytes give equal results: their own HMAC comes first, and seeds the keystream (SIV). */
GBytes *tia_key_encrypt(const TiaKey *key, GBytes *plain);
/* NULL if this key has not made them. */
GBytes *tia_key_decrypt(const TiaKey *key, GBytes *sealed);
/* The same for a text. The result starts as a token does, and is longer. */
char *tia_key_encrypt_text(const TiaKey *key, const char *text);
char *tia_key_decrypt_text(const TiaKey *key, const char *token);

/* The end of a message about something that this clone lacks the key to read. */
#define TIA_KEY_HINT "to compare it, share one key through GIT_TIA_KEY or tia.key"

#endif
