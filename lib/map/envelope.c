#include "map/envelope.h"

#include "base/error.h"

#include <string.h>
#include <zlib.h>

#define MAGIC "git-tia-map"
#define MAX_LINE 256

enum {
	FIELD_MAGIC,
	FIELD_VERSION,
	FIELD_LENGTH,
	FIELD_CHECKSUM,
	FIELD_TREE,
	N_FIELDS,
};

static guint64 checksum(GBytes *body)
{
	return crc32_z(0, g_bytes_get_data(body, NULL), g_bytes_get_size(body));
}

GBytes *tia_envelope_seal(GBytes *body, const char *tree)
{
	gsize length = g_bytes_get_size(body);
	GString *sealed = g_string_sized_new(length + MAX_LINE);
	g_string_printf(sealed, MAGIC " %d %zu %08" G_GINT64_MODIFIER "x %s\n", TIA_MAP_VERSION,
			length, checksum(body), tree ? tree : "-");
	g_string_append_len(sealed, g_bytes_get_data(body, NULL), (gssize)length);
	return g_string_free_to_bytes(sealed);
}

static GBytes *damaged(GError **error, const char *how)
{
	g_set_error(error, TIA_ERROR, TIA_ERROR_DAMAGED, "is damaged: %s", how);
	return NULL;
}

GBytes *tia_envelope_open(GBytes *sealed, char **tree, GError **error)
{
	gsize size;
	const char *data = g_bytes_get_data(sealed, &size);
	const char *newline = size ? memchr(data, '\n', MIN(size, MAX_LINE)) : NULL;
	g_autofree char *line = g_strndup(newline ? data : "", newline ? newline - data : 0);
	g_auto(GStrv) fields = g_strsplit(line, " ", -1);
	if (g_strv_length(fields) <= FIELD_VERSION || !g_str_equal(fields[FIELD_MAGIC], MAGIC))
		return damaged(error, "it does not start as a map does");
	guint64 version = g_ascii_strtoull(fields[FIELD_VERSION], NULL, 10);
	if (version > TIA_MAP_VERSION) {
		g_set_error(error, TIA_ERROR, TIA_ERROR_NEWER,
			    "has format %" G_GUINT64_FORMAT ", from a newer version of git tia",
			    version);
		return NULL;
	}
	if (!version || *fields[FIELD_VERSION] == '0' || g_strv_length(fields) != N_FIELDS)
		return damaged(error, "its first line is malformed");

	/* Whatever git appended to the note is not part of it. */
	gsize start = newline + 1 - data;
	guint64 length = g_ascii_strtoull(fields[FIELD_LENGTH], NULL, 10);
	if (length > TIA_MAP_MAX_BYTES)
		return damaged(error, "it is larger than 512 MiB");
	if (length > size - start)
		return damaged(error, "it is cut short");
	g_autoptr(GBytes) body = g_bytes_new_from_bytes(sealed, start, length);
	if (checksum(body) != g_ascii_strtoull(fields[FIELD_CHECKSUM], NULL, 16))
		return damaged(error, "its checksum does not match");
	const char *id = fields[FIELD_TREE];
	*tree = *id && !id[strspn(id, "0123456789abcdef")] ? g_strdup(id) : NULL;
	return g_steal_pointer(&body);
}

gboolean tia_envelope_is_old(GBytes *sealed)
{
	gsize length = strlen(TIA_ENVELOPE_OLD);
	return g_bytes_get_size(sealed) >= length &&
	       memcmp(g_bytes_get_data(sealed, NULL), TIA_ENVELOPE_OLD, length) == 0;
}
