#include "map/slots.h"

#include "source/pack.h"

#include <string.h>
#include <zlib.h>

#define OWNERS_PER_BLOCK 23
/*
 * The most that a block may grow when it is inflated. Digests hardly compress, so real ones stay
 * far below.
 */
#define MAX_INFLATION 200

/* How a record gives the later stage. */
enum {
	AS_BEFORE,
	LISTED,
};

static void owner_free(gpointer data)
{
	TiaOwner *owner = data;
	for (int stage = 0; stage < TIA_N_STAGES; stage++)
		g_clear_pointer(&owner->stages[stage], g_array_unref);
	g_free(owner);
}

TiaSlots *tia_slots_new(void)
{
	TiaSlots *slots = g_new(TiaSlots, 1);
	*slots = (TiaSlots){g_hash_table_new(g_str_hash, g_str_equal),
			    g_ptr_array_new_with_free_func(owner_free), g_string_chunk_new(1 << 16),
			    0, FALSE};
	return slots;
}

void tia_slots_free(TiaSlots *slots)
{
	g_hash_table_unref(slots->owners);
	g_ptr_array_unref(slots->list);
	g_string_chunk_free(slots->strings);
	g_free(slots);
}

TiaOwner *tia_slots_owner(TiaSlots *slots, const char *name)
{
	TiaOwner *owner = g_hash_table_lookup(slots->owners, name);
	if (!owner) {
		owner = g_new0(TiaOwner, 1);
		owner->name = g_string_chunk_insert(slots->strings, name);
		g_hash_table_insert(slots->owners, (char *)owner->name, owner);
		g_ptr_array_add(slots->list, owner);
	}
	return owner;
}

static int compare_owners(gconstpointer a, gconstpointer b)
{
	return strcmp((*(const TiaOwner *const *)a)->name, (*(const TiaOwner *const *)b)->name);
}

GPtrArray *tia_slots_list(const TiaSlots *slots)
{
	GPtrArray *list = g_ptr_array_sized_new(slots->list->len);
	g_ptr_array_extend(list, slots->list, NULL, NULL);
	/* Those that were decoded are in order already. */
	guint sorted = 1;
	while (sorted < list->len &&
	       compare_owners(list->pdata + sorted - 1, list->pdata + sorted) < 0)
		sorted++;
	if (sorted < list->len)
		g_ptr_array_sort(list, compare_owners);
	return list;
}

guint32 tia_slot_part(const char *class_name)
{
	return g_str_hash(class_name) << 1 | 1;
}

guint32 tia_slot_library_part(const char *package)
{
	return g_str_hash(package) << 2 | 2;
}

int tia_slot_compare(gconstpointer a, gconstpointer b)
{
	const TiaSlot *first = a, *second = b;
	int order = first->name == second->name ? 0 : strcmp(first->name, second->name);
	return order ? order : (first->part > second->part) - (first->part < second->part);
}

gboolean tia_next_slot_pair(const GArray *first, const GArray *second, TiaSlotPair *pair)
{
	const GArray *arrays[] = {first, second};
	for (int side = 0; side < 2; side++)
		pair->slots[side] =
			arrays[side] && pair->next[side] < arrays[side]->len
				? &g_array_index(arrays[side], TiaSlot, pair->next[side])
				: NULL;
	int order = pair->slots[0] && pair->slots[1]
			    ? tia_slot_compare(pair->slots[0], pair->slots[1])
			    : 0;
	if (order)
		pair->slots[order < 0] = NULL;
	for (int side = 0; side < 2; side++)
		pair->next[side] += pair->slots[side] != NULL;
	return pair->slots[0] || pair->slots[1];
}

/*
 * A stored slot has: one number for its flags and for how much of its name it shares with the slot
 * before; the rest of its name; its part, if any; and its digest.
 */
#define FLAG_BITS 5
#define HAS_PART (1 << (FLAG_BITS - 1))

static void pack_stage(TiaPacker *packer, const GArray *stage)
{
	guint count = 0;
	for (guint i = 0; stage && i < stage->len; i++)
		count += 3 + (g_array_index(stage, TiaSlot, i).part != 0);
	tia_pack_record(packer, count);
	for (guint i = 0; stage && i < stage->len; i++) {
		const TiaSlot *slot = &g_array_index(stage, TiaSlot, i);
		gsize shared = 0;
		while (i && slot->name[shared] && slot->name[shared] == slot[-1].name[shared])
			shared++;
		tia_pack_number(packer,
				shared << FLAG_BITS | slot->flags | (slot->part ? HAS_PART : 0));
		tia_pack_text(packer, slot->name + shared);
		if (slot->part)
			tia_pack_number(packer, slot->part);
		tia_pack_digests(packer, &slot->digest, 1);
	}
}

static GArray *unpack_stage(TiaUnpacker *in)
{
	if (!tia_unpack_record(in) || !in->remaining)
		return NULL;
	GArray *stage = g_array_sized_new(FALSE, FALSE, sizeof(TiaSlot), in->remaining / 3);
	g_autoptr(GString) name = g_string_new(NULL);
	for (TiaSlot before = {0}; in->remaining && !in->failed;) {
		guint code = tia_unpack_below(in, MIN(name->len + 1, G_MAXUINT16) << FLAG_BITS);
		tia_unpack_append(in, g_string_truncate(name, code >> FLAG_BITS));
		TiaSlot slot = {g_strcmp0(before.name, name->str) == 0
					? before.name
					: g_string_chunk_insert(in->strings, name->str),
				code & HAS_PART ? tia_unpack_below(in, G_MAXUINT32 + 1ULL) : 0,
				code & (HAS_PART - 1), 0};
		tia_unpack_digests(in, &slot.digest, 1);
		in->failed |= before.name && tia_slot_compare(&before, &slot) >= 0;
		g_array_append_val(stage, slot);
		before = slot;
	}
	return stage;
}

static void add_block(TiaPacker *packer, GBytes *block)
{
	tia_pack_record(packer, 1);
	tia_pack_bytes(packer, block);
}

static void pack_owner(TiaPacker *packer, const TiaOwner *owner)
{
	gboolean is_listed = owner->stages[TIA_ALL_IMPORTED] != owner->stages[TIA_COLLECTED];
	tia_pack_record(packer, 2);
	tia_pack_text(packer, owner->name);
	tia_pack_number(packer, is_listed ? LISTED : AS_BEFORE);
	for (int stage = 0; stage <= is_listed; stage++)
		pack_stage(packer, owner->stages[stage]);
}

/* A block is the length of its records, and then those, deflated. */
static GBytes *deflate_block(GBytes *records)
{
	guint32 length = GUINT32_TO_LE(g_bytes_get_size(records));
	uLongf size = compressBound(g_bytes_get_size(records));
	guint8 *block = g_malloc(sizeof length + size);
	memcpy(block, &length, sizeof length);
	compress2(block + sizeof length, &size, g_bytes_get_data(records, NULL),
		  g_bytes_get_size(records), Z_BEST_SPEED);
	return g_bytes_new_take(block, sizeof length + size);
}

static GBytes *inflate_block(GBytes *block)
{
	gsize size;
	const guint8 *data = g_bytes_get_data(block, &size);
	guint32 length;
	if (size <= sizeof length)
		return NULL;
	memcpy(&length, data, sizeof length);
	uLongf inflated = GUINT32_FROM_LE(length);
	g_autofree guint8 *records =
		inflated <= size * MAX_INFLATION ? g_malloc(inflated + 1) : NULL;
	return records && uncompress(records, &inflated, data + sizeof length,
				     size - sizeof length) == Z_OK
		       ? g_bytes_new_take(g_steal_pointer(&records), inflated)
		       : NULL;
}

static void finish_block(TiaPacker *whole, TiaPacker *packer)
{
	g_autoptr(GBytes) records = tia_packer_finish(packer);
	g_autoptr(GBytes) block = deflate_block(records);
	add_block(whole, block);
}

GBytes *tia_slots_encode(const TiaSlots *slots)
{
	TiaPacker whole, packer;
	tia_packer_init(&whole);
	tia_packer_init(&packer);
	tia_pack_record(&packer, 2);
	tia_pack_number(&packer, slots->seed);
	tia_pack_number(&packer, slots->is_first);
	finish_block(&whole, &packer);
	g_autoptr(GPtrArray) owners = tia_slots_list(slots);
	for (guint i = 0; i < owners->len;) {
		tia_packer_init(&packer);
		/*
		 * An owner's name alone decides whether a block ends after it, so adding one
		 * changes only its own block.
		 */
		const TiaOwner *owner;
		do
			pack_owner(&packer, owner = owners->pdata[i++]);
		while (i < owners->len && g_str_hash(owner->name) % OWNERS_PER_BLOCK);
		finish_block(&whole, &packer);
	}
	return tia_packer_finish(&whole);
}

GBytes *tia_slots_recode(GBytes *bytes, TiaBlockFunc func, gconstpointer data)
{
	TiaUnpacker in;
	tia_unpacker_init(&in, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
	TiaPacker packer;
	tia_packer_init(&packer);
	while (!in.failed && in.offset < in.length && tia_unpack_record(&in)) {
		g_autoptr(GBytes) block = tia_unpack_bytes(&in);
		g_autoptr(GBytes) other = block ? func(block, data) : NULL;
		if (other)
			add_block(&packer, other);
		in.failed |= !other;
	}
	g_autoptr(GBytes) recoded = tia_packer_finish(&packer);
	return tia_unpacker_finish(&in) ? g_steal_pointer(&recoded) : NULL;
}

static void unpack_owner(TiaUnpacker *in, TiaSlots *slots)
{
	const char *name = tia_unpack_text(in);
	gboolean is_listed = tia_unpack_number(in) == LISTED;
	in->failed |= !*name || g_hash_table_contains(slots->owners, name);
	if (in->failed)
		return;
	GArray **stages = tia_slots_owner(slots, name)->stages;
	GArray *first = stages[TIA_COLLECTED] = unpack_stage(in);
	stages[TIA_ALL_IMPORTED] = is_listed ? unpack_stage(in) : first ? g_array_ref(first) : NULL;
}

static void unpack_header(TiaUnpacker *in, TiaSlots *slots)
{
	slots->seed = tia_unpack_below(in, G_MAXUINT32 + 1ULL);
	slots->is_first = tia_unpack_number(in) != 0;
	in->failed |= !slots->seed;
}

static GBytes *decode_block(GBytes *block, gconstpointer data)
{
	TiaSlots *slots = (TiaSlots *)data;
	g_autoptr(GBytes) records = inflate_block(block);
	if (!records)
		return NULL;
	TiaUnpacker in;
	tia_unpacker_init(&in, g_bytes_get_data(records, NULL), g_bytes_get_size(records),
			  slots->strings);
	while (in.offset < in.length && tia_unpack_record(&in))
		(slots->seed ? unpack_owner : unpack_header)(&in, slots);
	return tia_unpacker_finish(&in) ? g_bytes_new(NULL, 0) : NULL;
}

TiaSlots *tia_slots_decode(GBytes *bytes)
{
	g_autoptr(TiaSlots) slots = tia_slots_new();
	g_autoptr(GBytes) rest = bytes ? tia_slots_recode(bytes, decode_block, slots) : NULL;
	return rest && slots->seed ? g_steal_pointer(&slots) : NULL;
}
