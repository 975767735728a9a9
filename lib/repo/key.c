#include "repo/key.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define RANDOM_BYTES 32
#define ID_DIGITS 6
#define MARK_LENGTH (sizeof TIA_TOKEN_MARK - 1)

/* Each use has a secret of its own, derived from the one that the user has. */
struct TiaKey {
	guint id;
	char *digest_secret;
	char *token_secret;
};

static char *hmac(const char *secret, const char *text)
{
	return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret),
					 text, -1);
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

static char *own_secret(const TiaRepo *repo)
{
	g_autofree char *file = g_build_filename(repo->common_dir, "tia", "key", NULL);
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

const TiaKey *tia_key_of(TiaRepo *repo)
{
	if (repo->key)
		return repo->key;
	const char *given = g_getenv("GIT_TIA_KEY");
	/* A key that is pasted or read from a file often brings a line end along. */
	g_autofree char *shared = g_strstrip(
		g_strdup(given && *given ? given : tia_config_get(repo->config, "tia.key", "")));
	g_autofree char *secret = *shared ? g_steal_pointer(&shared) : own_secret(repo);
	g_autofree char *id = hmac(secret, "id");
	repo->key = g_new(TiaKey, 1);
	*repo->key = (TiaKey){MAX(leading_number(id, ID_DIGITS), 1), hmac(secret, "digests"),
			      hmac(secret, "tokens")};
	return repo->key;
}

void tia_key_free(TiaKey *key)
{
	g_free(key->digest_secret);
	g_free(key->token_secret);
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
