#include "source/codec.h"

#include "source/pack.h"

enum {
	REF_VALUES = 4,
	LINE_VALUES = 3,
	USAGE_VALUES = 2,
};

static void pack_usage(TiaPacker *packer, const TiaUsage *usage)
{
	tia_pack_number(packer, usage->flags);
	tia_pack_number(packer, usage->n_refs);
	for (guint i = 0; i < usage->n_refs; i++) {
		const TiaRef *ref = &usage->refs[i];
		tia_pack_text(packer, ref->chain);
		tia_pack_number(packer, ref->flags);
		tia_pack_number(packer, ref->taker);
		tia_pack_text(packer, ref->alias ? ref->alias : "");
	}
}

GBytes *tia_outline_encode(const TiaOutline *outline)
{
	TiaPacker packer;
	tia_packer_init(&packer);
	tia_pack_record(&packer, 1);
	tia_pack_number(&packer, outline->n_units);
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		tia_pack_record(&packer,
				TIA_SHAPE_VALUES + 1 + LINE_VALUES + 2 * USAGE_VALUES +
					REF_VALUES * (unit->head.n_refs + unit->body.n_refs));
		tia_pack_shape(&packer, &unit->shape, i);
		tia_pack_text(&packer, unit->shape.name);
		tia_pack_number(&packer, unit->first_line);
		tia_pack_number(&packer, unit->body_line);
		tia_pack_number(&packer, unit->last_line);
		pack_usage(&packer, &unit->head);
		pack_usage(&packer, &unit->body);
	}
	return tia_packer_finish(&packer);
}

static void unpack_usage(TiaUnpacker *unpacker, TiaUsage *usage)
{
	usage->flags = tia_unpack_number(unpacker);
	usage->n_refs = tia_unpack_below(unpacker, unpacker->remaining);
	usage->refs = g_new(TiaRef, usage->n_refs);
	for (guint i = 0; i < usage->n_refs; i++) {
		TiaRef *ref = &usage->refs[i];
		ref->chain = tia_unpack_text(unpacker);
		ref->flags = tia_unpack_number(unpacker);
		ref->taker = tia_unpack_below(unpacker, usage->n_refs + 1);
		ref->alias = tia_unpack_text(unpacker);
		if (!*ref->alias)
			ref->alias = NULL;
	}
}

TiaOutline *tia_outline_decode(const void *data, gsize length)
{
	g_autoptr(TiaOutline) outline = g_new0(TiaOutline, 1);
	outline->strings = g_string_chunk_new(length / 2 + 1);
	TiaUnpacker unpacker;
	tia_unpacker_init(&unpacker, data, length, outline->strings);
	tia_unpack_record(&unpacker);
	outline->n_units = tia_unpack_below(&unpacker, length);
	outline->units = g_new0(TiaUnit, outline->n_units);
	for (guint i = 0; i < outline->n_units && tia_unpack_record(&unpacker); i++) {
		TiaUnit *unit = &outline->units[i];
		unit->shape = tia_unpack_shape(&unpacker, i);
		unit->shape.name = tia_unpack_text(&unpacker);
		unit->first_line = tia_unpack_number(&unpacker);
		unit->body_line = tia_unpack_number(&unpacker);
		unit->last_line = tia_unpack_number(&unpacker);
		unpack_usage(&unpacker, &unit->head);
		unpack_usage(&unpacker, &unit->body);
	}
	return tia_unpacker_finish(&unpacker) ? g_steal_pointer(&outline) : NULL;
}
