#include "source/pack.h"

#include <string.h>

/* Unpacked, each byte of a record can take 24. */
#define MAX_RECORD_BYTES (16U << 20)

/* A shape's first number holds, from its low bits up: which prints it has, kind, and flags. */
enum {
	KIND_SHIFT = TIA_N_PRINTS,
	KIND_MASK = 7,
	FLAGS_SHIFT = KIND_SHIFT + 3,
};

static int append_bytes(void *bytes, const char *data, size_t length)
{
	g_byte_array_append(bytes, (const guint8 *)data, length);
	return 0;
}

void tia_packer_init(TiaPacker *packer)
{
	packer->bytes = g_byte_array_new();
	msgpack_packer_init(&packer->packer, packer->bytes, append_bytes);
}

GBytes *tia_packer_finish(TiaPacker *packer)
{
	return g_byte_array_free_to_bytes(g_steal_pointer(&packer->bytes));
}

void tia_pack_record(TiaPacker *packer, gsize length)
{
	msgpack_pack_array(&packer->packer, length);
}

void tia_pack_number(TiaPacker *packer, guint64 number)
{
	msgpack_pack_uint64(&packer->packer, number);
}

void tia_pack_text(TiaPacker *packer, const char *text)
{
	msgpack_pack_str_with_body(&packer->packer, text, strlen(text));
}

void tia_pack_digests(TiaPacker *packer, const TiaDigest *digests, guint count)
{
	msgpack_pack_bin(&packer->packer, (gsize)count * TIA_DIGEST_BYTES);
	for (guint i = 0; i < count; i++) {
		guint8 bytes[TIA_DIGEST_BYTES];
		tia_digest_store(digests[i], bytes);
		msgpack_pack_bin_body(&packer->packer, bytes, sizeof(bytes));
	}
}

void tia_pack_bytes(TiaPacker *packer, GBytes *bytes)
{
	gsize size;
	const void *data = g_bytes_get_data(bytes, &size);
	msgpack_pack_bin_with_body(&packer->packer, data, size);
}

void tia_pack_shape(TiaPacker *packer, const TiaShape *shape, guint index)
{
	TiaDigest present[TIA_N_PRINTS];
	guint count = 0;
	guint code = shape->flags << FLAGS_SHIFT | shape->kind << KIND_SHIFT;
	for (int part = 0; part < TIA_N_PRINTS; part++) {
		if (shape->prints[part]) {
			present[count++] = shape->prints[part];
			code |= 1U << part;
		}
	}
	tia_pack_number(packer, code);
	tia_pack_number(packer, shape->parent == TIA_NO_UNIT ? 0 : index - shape->parent);

	tia_pack_digests(packer, present, count);
}

void tia_unpacker_init(TiaUnpacker *unpacker, const void *data, gsize length, GStringChunk *strings)
{
	*unpacker = (TiaUnpacker){.data = data,
				  .length = length,
				  .zone = msgpack_zone_new(1 << 14),
				  .strings = strings};
}

gboolean tia_unpacker_finish(TiaUnpacker *unpacker)
{
	g_clear_pointer(&unpacker->zone, msgpack_zone_free);
	return !unpacker->failed && !unpacker->remaining && unpacker->offset == unpacker->length;
}

gboolean tia_unpack_record(TiaUnpacker *unpacker)
{
	msgpack_object record;
	gsize end = MIN(unpacker->length, unpacker->offset + MAX_RECORD_BYTES);
	msgpack_zone_clear(unpacker->zone);
	unpacker->failed = unpacker->failed || unpacker->remaining ||
			   msgpack_unpack(unpacker->data, end, &unpacker->offset, unpacker->zone,
					  &record) <= MSGPACK_UNPACK_CONTINUE ||
			   record.type != MSGPACK_OBJECT_ARRAY;
	unpacker->next = unpacker->failed ? NULL : record.via.array.ptr;
	unpacker->remaining = unpacker->failed ? 0 : record.via.array.size;
	return !unpacker->failed;
}

static void fault(TiaUnpacker *unpacker)
{
	unpacker->failed = TRUE;
	unpacker->remaining = 0;
}

static const msgpack_object *take(TiaUnpacker *unpacker, msgpack_object_type type)
{
	if (!unpacker->remaining || unpacker->next->type != type) {
		fault(unpacker);
		return NULL;
	}
	unpacker->remaining--;
	return unpacker->next++;
}

guint64 tia_unpack_number(TiaUnpacker *unpacker)
{
	const msgpack_object *value = take(unpacker, MSGPACK_OBJECT_POSITIVE_INTEGER);
	return value ? value->via.u64 : 0;
}

guint tia_unpack_below(TiaUnpacker *unpacker, guint64 limit)
{
	guint64 number = tia_unpack_number(unpacker);
	if (number < limit && number <= G_MAXUINT)
		return number;
	fault(unpacker);
	return 0;
}

const char *tia_unpack_text(TiaUnpacker *unpacker)
{
	const msgpack_object *value = take(unpacker, MSGPACK_OBJECT_STR);
	return value && value->via.str.size
		       ? g_string_chunk_insert_len(unpacker->strings, value->via.str.ptr,
						   value->via.str.size)
		       : "";
}

void tia_unpack_append(TiaUnpacker *unpacker, GString *text)
{
	const msgpack_object *value = take(unpacker, MSGPACK_OBJECT_STR);
	if (value)
		g_string_append_len(text, value->via.str.ptr, value->via.str.size);
}

void tia_unpack_digests(TiaUnpacker *unpacker, TiaDigest *digests, guint count)
{
	const msgpack_object *value = take(unpacker, MSGPACK_OBJECT_BIN);
	if (value && value->via.bin.size != count * TIA_DIGEST_BYTES)
		fault(unpacker);
	for (gsize i = 0; i < count; i++)
		digests[i] = !value || unpacker->failed
				     ? 0
				     : tia_digest_load((const guint8 *)value->via.bin.ptr +
						       i * TIA_DIGEST_BYTES);
}

GBytes *tia_unpack_bytes(TiaUnpacker *unpacker)
{
	const msgpack_object *value = take(unpacker, MSGPACK_OBJECT_BIN);
	return value ? g_bytes_new(value->via.bin.ptr, value->via.bin.size) : NULL;
}

TiaShape tia_unpack_shape(TiaUnpacker *unpacker, guint index)
{
	guint code = tia_unpack_below(unpacker, G_MAXUINT);
	guint distance = tia_unpack_below(unpacker, (guint64)index + 1);
	TiaShape shape = {.kind = code >> KIND_SHIFT & KIND_MASK,
			  .flags = code >> FLAGS_SHIFT,
			  .parent = distance ? index - distance : TIA_NO_UNIT,
			  .name = ""};
	if (shape.kind > TIA_UNIT_OPAQUE)
		fault(unpacker);

	TiaDigest present[TIA_N_PRINTS] = {0};
	guint count = 0;
	for (int part = 0; part < TIA_N_PRINTS; part++)
		count += code >> part & 1;
	tia_unpack_digests(unpacker, present, count);
	count = 0;
	for (int part = 0; part < TIA_N_PRINTS; part++)
		if (code >> part & 1)
			shape.prints[part] = present[count++];
	return shape;
}
