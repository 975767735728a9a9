#include "git/key.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define RANDOM_BYTES 32
#define ID_DIGITS 6
#define TAG_BYTES 16
#define SHA256_BYTES 32
#define SHA512_BYTES 64
/* Texts are filled up to a multiple of this, which hides how long a secret is. */
#define TEXT_STEP 32
#define MARK_LENGTH (sizeof TIA_TOKEN_MARK - 1)

/* Each use has a secret of its own, derived from the one that the user has. */
struct TiaKey {
	guint id;
	char *digest_secret;
	char *token_secret;
	/* These have taken in their secrets, and are copied for each use. */
	GHmac *tags;
	GHmac *stream;
};

static char *hmac(const char *secret, const char *text)
{
	return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret),
					 text, -1);
}

static GHmac *derive(GChecksumType type, const char *secret, const char *use)
{
	g_autofree char *derived = hmac(secret, use);
	return g_hmac_new(type, (const guchar *)derived, strlen(derived));
}

static guint64 leading_number(const char *hex, gsize digits)
{
	guint64 number = 0;
	for (gsize i = 0; i < digits; i++)
		number = number << 4 | (guint)g_ascii_xdigit_value(hex[i]);
	return number;
}

static char *random_secret(void)
{
	guchar bytes[RANDOM_BYTES];
	if (getentropy(bytes, sizeof bytes) < 0)
		g_error("the system gives no random bytes");
	return g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
}

static char *read_secret(const char *file)
{
	g_autofree char *text = NULL;
	return g_file_get_contents(file, &text, NULL, NULL) && *g_strstrip(text)
		       ? g_steal_pointer(&text)
		       : NULL;
}

static char *own_secret(const char *common_dir)
{
	g_autofree char *file = g_build_filename(common_dir, "tia", "key", NULL);
	char *stored = read_secret(file);
	if (stored)
		return stored;
	/* Of two runs that both make a key, link() lets the first one win. */
	g_autofree char *fresh = random_secret();
	g_autofree char *draft = g_strdup_printf("%s.%ld", file, (long)getpid());
	if (g_file_set_contents_full(draft, fresh, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL) &&
	    link(draft, file) < 0 && !(stored = read_secret(file)))
		(void)g_rename(draft, file);
	(void)g_unlink(draft);
	return stored ? stored : g_steal_pointer(&fresh);
}

TiaKey *tia_key_load(const TiaConfig *config, const char *common_dir)
{
	const char *given = g_getenv("GIT_TIA_KEY");
	/* A key that is pasted or read from a file often brings a line end along. */
	g_autofree char *shared = g_strstrip(
		g_strdup(given && *given ? given : tia_config_get(config, "tia.key", "")));
	g_autofree char *secret = *shared ? g_steal_pointer(&shared) : own_secret(common_dir);
	g_autofree char *id = hmac(secret, "id");
	TiaKey *key = g_new(TiaKey, 1);
	*key = (TiaKey){MAX(leading_number(id, ID_DIGITS), 1), hmac(secret, "digests"),
			hmac(secret, "tokens"), derive(G_CHECKSUM_SHA256, secret, "tags"),
			derive(G_CHECKSUM_SHA512, secret, "stream")};
	return key;
}

void tia_key_free(TiaKey *key)
{
	g_free(key->digest_secret);
	g_free(key->token_secret);
	g_hmac_unref(key->tags);
	g_hmac_unref(key->stream);
	g_free(key);
}

guint tia_key_id(const TiaKey *key)
{
	return key->id;
}

TiaDigest tia_key_digest(const TiaKey *key, const char *label, TiaDigest value)
{
	g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT " %s", value, label);
	g_autofree char *hex = hmac(key->digest_secret, text);
	return MAX(leading_number(hex, (gsize)2 * TIA_DIGEST_BYTES), TIA_DIGEST_PRESENT + 1);
}

char *tia_key_token(const TiaKey *key, const char *name)
{
	if (strlen(name) == TIA_TOKEN_LENGTH && tia_token_find(name))
		return g_strdup(name);
	g_autofree char *hex = hmac(key->token_secret, name);
	return g_strdup_printf(TIA_TOKEN_MARK "%0*x%.*s", ID_DIGITS, key->id, TIA_TOKEN_DIGITS,
			       hex);
}

const char *tia_key_token_secret(const TiaKey *key)
{
	return key->token_secret;
}

const char *tia_token_find(const char *text)
{
	for (; (text = strstr(text, TIA_TOKEN_MARK)); text++)
		if (strspn(text + MARK_LENGTH, "0123456789abcdef") >=
		    TIA_TOKEN_LENGTH - MARK_LENGTH)
			return text;
	return NULL;
}

guint tia_token_key_id(const char *token)
{
	return leading_number(token + MARK_LENGTH, ID_DIGITS);
}

static void finish(const GHmac *start, const guint8 *data, gsize size, guint8 *digest, gsize room)
{
	g_autoptr(GHmac) state = g_hmac_copy(start);
	if (size)
		g_hmac_update(state, data, (gssize)size);
	g_hmac_get_digest(state, digest, &room);
}

/* SHA-512 gives twice the bytes of SHA-256 for about the same work. */
static void add_stream(const TiaKey *key, const guint8 *tag, const guint8 *from, guint8 *to,
		       gsize size)
{
	guint8 seed[TAG_BYTES + sizeof(guint64)], stream[SHA512_BYTES];
	memcpy(seed, tag, TAG_BYTES);
	for (gsize at = 0; at < size; at += sizeof stream) {
		guint64 counter = GUINT64_TO_BE(at / sizeof stream);
		memcpy(seed + TAG_BYTES, &counter, sizeof counter);
		finish(key->stream, seed, sizeof seed, stream, sizeof stream);
		for (gsize i = 0; i < sizeof stream && at + i < size; i++)
			to[at + i] = from[at + i] ^ stream[i];
	}
}

GBytes *tia_key_encrypt(const TiaKey *key, GBytes *plain)
{
	gsize size;
	const guint8 *data = g_bytes_get_data(plain, &size);
	guint8 tag[SHA256_BYTES], *sealed = g_malloc(TAG_BYTES + size);
	finish(key->tags, data, size, tag, sizeof tag);
	memcpy(sealed, tag, TAG_BYTES);
	add_stream(key, tag, data, sealed + TAG_BYTES, size);
	return g_bytes_new_take(sealed, TAG_BYTES + size);
}

GBytes *tia_key_decrypt(const TiaKey *key, GBytes *sealed)
{
	gsize size;
	const guint8 *data = g_bytes_get_data(sealed, &size);
	if (size < TAG_BYTES)
		return NULL;
	size -= TAG_BYTES;
	g_autofree guint8 *plain = g_malloc0(size + 1);
	guint8 tag[SHA256_BYTES];
	add_stream(key, data, data + TAG_BYTES, plain, size);
	finish(key->tags, plain, size, tag, sizeof tag);
	return memcmp(tag, data, TAG_BYTES) == 0 ? g_bytes_new_take(g_steal_pointer(&plain), size)
						 : NULL;
}

char *tia_key_encrypt_text(const TiaKey *key, const char *text)
{
	gsize size = (strlen(text) / TEXT_STEP + 1) * TEXT_STEP;
	g_autoptr(GBytes) plain = g_bytes_new_take(g_strndup(text, size), size);
	g_autoptr(GBytes) sealed = tia_key_encrypt(key, plain);
	const guint8 *data = g_bytes_get_data(sealed, &size);
	GString *token = g_string_new(NULL);
	g_string_printf(token, TIA_TOKEN_MARK "%0*x", ID_DIGITS, key->id);
	for (gsize i = 0; i < size; i++)
		g_string_append_printf(token, "%02x", data[i]);
	return g_string_free(token, FALSE);
}

char *tia_key_decrypt_text(const TiaKey *key, const char *token)
{
	if (tia_token_find(token) != token || tia_token_key_id(token) != key->id)
		return NULL;
	const char *hex = token + MARK_LENGTH + ID_DIGITS;
	gsize size = strspn(hex, "0123456789abcdef") / 2;
	guint8 *data = g_malloc(size);
	for (gsize i = 0; i < size; i++)
		data[i] = leading_number(hex + 2 * i, 2);
	g_autoptr(GBytes) sealed = g_bytes_new_take(data, size);
	g_autoptr(GBytes) plain = tia_key_decrypt(key, sealed);
	return plain ? g_strndup(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain)) : NULL;
}
