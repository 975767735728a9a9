#include "base/digest.h"

#include <string.h>

TiaDigest tia_digest_load(const guint8 *hash)
{
	TiaDigest digest = 0;
	for (int i = 0; i < TIA_DIGEST_BYTES; i++)
		digest = digest << 8 | hash[i];
	return digest;
}

void tia_digest_store(TiaDigest digest, guint8 *out)
{
	for (int i = TIA_DIGEST_BYTES - 1; i >= 0; i--, digest >>= 8)
		out[i] = digest & 0xff;
}

TiaDigest tia_digest_bytes(const void *data, gsize length)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
	guint8 hash[16];
	gsize hash_length = sizeof(hash);
	g_checksum_update(checksum, data, (gssize)length);
	g_checksum_get_digest(checksum, hash, &hash_length);
	return MAX(tia_digest_load(hash), TIA_DIGEST_PRESENT + 1);
}

TiaDigest tia_digest_string(const char *text)
{
	return tia_digest_bytes(text, strlen(text));
}

TiaDigest tia_digest_mix(TiaDigest first, TiaDigest second)
{
	guint8 both[2 * TIA_DIGEST_BYTES];
	tia_digest_store(first, both);
	tia_digest_store(second, both + TIA_DIGEST_BYTES);
	return tia_digest_bytes(both, sizeof(both));
}
