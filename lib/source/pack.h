#ifndef TIA_SOURCE_PACK_H
#define TIA_SOURCE_PACK_H

#include "source/outline.h"

#include <msgpack.h>

/* Writing and bounds-checked reading of a flat stream of msgpack values. */

typedef struct {
	msgpack_packer packer;
	GByteArray *bytes;
} TiaPacker;

void tia_packer_init(TiaPacker *packer);
GBytes *tia_packer_finish(TiaPacker *packer);
/* Starts an array of `length` values. */
void tia_pack_record(TiaPacker *packer, gsize length);
void tia_pack_number(TiaPacker *packer, guint64 number);
void tia_pack_text(TiaPacker *packer, const char *text);
/* Digests as one binary value. */
void tia_pack_digests(TiaPacker *packer, const TiaDigest *digests, guint count);
void tia_pack_bytes(TiaPacker *packer, GBytes *bytes);
/* The shape of the unit at `index`, without its name, as TIA_SHAPE_VALUES values. */
void tia_pack_shape(TiaPacker *packer, const TiaShape *shape, guint index);
#define TIA_SHAPE_VALUES 3

/* After a fault every read gives a harmless zero or "", and `failed` stays set. */
typedef struct {
	const char *data;
	gsize length;
	gsize offset;
	msgpack_zone *zone;	    /* holds the current record */
	const msgpack_object *next; /* its next value */
	guint remaining;	    /* how many of its values are unread */
	GStringChunk *strings;	    /* receives text */
	gboolean failed;
} TiaUnpacker;

void tia_unpacker_init(TiaUnpacker *unpacker, const void *data, gsize length,
		       GStringChunk *strings);
/* Returns whether all data was read, with no fault. */
gboolean tia_unpacker_finish(TiaUnpacker *unpacker);
/* Moves to the next array. */
gboolean tia_unpack_record(TiaUnpacker *unpacker);
guint64 tia_unpack_number(TiaUnpacker *unpacker);
/* A fault unless it is below `limit`. */
guint tia_unpack_below(TiaUnpacker *unpacker, guint64 limit);
const char *tia_unpack_text(TiaUnpacker *unpacker);
/* Appends the text, and does not keep it. */
void tia_unpack_append(TiaUnpacker *unpacker, GString *text);
void tia_unpack_digests(TiaUnpacker *unpacker, TiaDigest *digests, guint count);
/* NULL after a fault. */
GBytes *tia_unpack_bytes(TiaUnpacker *unpacker);
TiaShape tia_unpack_shape(TiaUnpacker *unpacker, guint index);

#endif
