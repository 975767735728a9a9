#include "run/read-slots.h"

#include <string.h>

/* Two parts that are no classes, as in git_tia/objects.py. */
#define UNREADABLE '?'
#define LIBRARY '@'

#define MASK ((G_GUINT64_CONSTANT(1) << 8 * TIA_DIGEST_BYTES) - 1)

typedef struct {
	TiaSnapshot *snapshot;
	TiaSlots *slots;
	const char *at, *end;
} Reader;

static GArray *new_stage(void)
{
	return g_array_new(FALSE, FALSE, sizeof(TiaSlot));
}

static TiaSlot *last_of(GArray *stage)
{
	return &g_array_index(stage, TiaSlot, stage->len - 1);
}

/* Two modules can have one file, and a name can then come twice. */
static void settle(GArray *stage)
{
	g_array_sort(stage, tia_slot_compare);
	TiaSlot *slots = (TiaSlot *)stage->data;
	guint kept = 0;
	for (guint i = 0; i < stage->len; i++) {
		if (!kept || tia_slot_compare(&slots[kept - 1], &slots[i]) != 0) {
			slots[kept++] = slots[i];
			continue;
		}
		slots[kept - 1].digest = (slots[kept - 1].digest + slots[i].digest) & MASK;
		slots[kept - 1].flags |= slots[i].flags;
	}
	g_array_set_size(stage, kept);
}

/* An entry of a table has few users, so its parts are not worth their room. */
static void add_part(const Reader *reader, GArray *stage, guint own, const char *name,
		     TiaDigest digest, gboolean is_entry)
{
	TiaSlot *slot = &g_array_index(stage, TiaSlot, own);
	TiaSlot part = {slot->name, tia_slot_part(name), slot->flags & TIA_SLOT_FUNCTION, digest};
	if (*name == LIBRARY) {
		part.part = tia_slot_library_part(name + 1);
		part.digest = tia_snapshot_observe(reader->snapshot, TIA_FACT_PACKAGE, name + 1);
	}
	if (*name == UNREADABLE)
		slot->flags |= TIA_SLOT_UNREADABLE;
	else if (is_entry)
		slot->digest = (slot->digest + tia_digest_mix(part.part, part.digest)) & MASK;
	else
		g_array_append_val(stage, part);
}

/* Owner's name -> GArray of TiaSlot, with names that lie in the answer. NULL if there is none. */
static GHashTable *read_stage(Reader *reader)
{
	g_autoptr(GHashTable) owners =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
	GArray *stage = NULL;
	guint own = 0;
	gboolean is_table = FALSE;
	while (reader->at < reader->end && *reader->at != 'E') {
		char letter = *reader->at;
		const char *name = reader->at + 1, *nul = memchr(name, '\0', reader->end - name);
		guint64 digest;
		if (!nul || (gsize)(reader->end - nul) <= sizeof digest ||
		    (!stage && letter != 'O'))
			return NULL;
		memcpy(&digest, nul + 1, sizeof digest);
		reader->at = nul + 1 + sizeof digest;
		if (letter == 'W')
			continue;
		if (letter == 'P') {
			add_part(reader, stage, own, name, digest & MASK, is_table);
			continue;
		}
		is_table = letter == 'O' ? *name == TIA_OWNER_TABLE : is_table;
		if (letter == 'O' && !(stage = g_hash_table_lookup(owners, name)))
			g_hash_table_insert(owners, (char *)name, stage = new_stage());
		own = stage->len;
		TiaSlot slot = {letter == 'O' ? TIA_SLOT_ORDER : name, 0,
				letter == 'F' ? TIA_SLOT_FUNCTION : 0, digest & MASK};
		g_array_append_val(stage, slot);
	}
	if (reader->at == reader->end)
		return NULL;
	reader->at++;
	GHashTableIter each;
	g_hash_table_iter_init(&each, owners);
	for (gpointer slots; g_hash_table_iter_next(&each, NULL, &slots);)
		settle(slots);
	return g_steal_pointer(&owners);
}

static gboolean are_equal(const GArray *first, const GArray *second)
{
	for (TiaSlotPair pair = {0}; tia_next_slot_pair(first, second, &pair);)
		if (tia_slot_pair_differs(&pair))
			return FALSE;
	return TRUE;
}

/* What a library had before any of the project's code ran tells only of the machine. */
static GArray *keep(const Reader *reader, const TiaOwner *owner, const GArray *pristine,
		    const GArray *stage)
{
	gboolean is_library = tia_owner_is_library(owner);
	GArray *kept = new_stage();
	for (TiaSlotPair pair = {0};
	     tia_next_slot_pair(is_library ? pristine : NULL, stage, &pair);) {
		TiaSlot slot = *pair.slots[pair.slots[1] != NULL];
		if (!pair.slots[1] || (is_library && !*slot.name))
			slot.digest = TIA_DIGEST_ABSENT;
		if (*slot.name && !tia_slot_pair_differs(&pair))
			continue;
		slot.name = kept->len && g_str_equal(last_of(kept)->name, slot.name)
				    ? last_of(kept)->name
				    : g_string_chunk_insert(reader->slots->strings, slot.name);
		g_array_append_val(kept, slot);
	}
	return kept;
}

static void add_stage(const Reader *reader, GHashTable *pristine, GHashTable *owners, int stage)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, owners);
	for (gpointer name, slots; g_hash_table_iter_next(&each, &name, &slots);) {
		TiaOwner *owner = tia_slots_owner(reader->slots, name);
		g_autoptr(GArray) kept =
			keep(reader, owner, g_hash_table_lookup(pristine, name), slots);
		GArray *before = stage ? owner->stages[TIA_COLLECTED] : NULL;
		for (int i = stage; i < TIA_N_STAGES; i++) {
			g_clear_pointer(&owner->stages[i], g_array_unref);
			owner->stages[i] =
				g_array_ref(before && are_equal(before, kept) ? before : kept);
		}
	}
}

TiaSlots *tia_read_slots(TiaSnapshot *snapshot, GBytes *answer, guint32 seed)
{
	g_autoptr(TiaSlots) slots = tia_slots_new();
	gsize size;
	const char *start = answer ? g_bytes_get_data(answer, &size) : NULL;
	if (!start)
		return NULL;
	slots->seed = seed;
	Reader reader = {snapshot, slots, start, start + size};
	g_autoptr(GHashTable) pristine = read_stage(&reader);
	for (int stage = 0; stage < TIA_N_STAGES && (!stage || reader.at < reader.end); stage++) {
		g_autoptr(GHashTable) owners = pristine ? read_stage(&reader) : NULL;
		if (!owners)
			return NULL;
		add_stage(&reader, pristine, owners, stage);
	}
	return g_steal_pointer(&slots);
}

/* Calls `func` for each slot, with its counterpart in `other`. */
static void flag(TiaSlots *slots, const TiaSlots *other, void (*func)(const TiaSlotPair *pair))
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, slots->owners);
	for (const TiaOwner *owner; g_hash_table_iter_next(&each, NULL, (gpointer *)&owner);) {
		const TiaOwner *twin = g_hash_table_lookup(other->owners, owner->name);
		for (int stage = 0; stage < TIA_N_STAGES; stage++) {
			const GArray *rivals = !twin		     ? NULL
					       : twin->stages[stage] ? twin->stages[stage]
								     : twin->stages[!stage];
			for (TiaSlotPair pair = {0};
			     tia_next_slot_pair(owner->stages[stage], rivals, &pair);)
				if (pair.slots[0])
					func(&pair);
		}
	}
}

static void flag_differing(const TiaSlotPair *pair)
{
	if (pair->slots[1] && tia_slot_pair_differs(pair))
		pair->slots[0]->flags |= TIA_SLOT_VOLATILE;
}

static void flag_again(const TiaSlotPair *pair)
{
	if (pair->slots[1])
		pair->slots[0]->flags |= pair->slots[1]->flags & TIA_SLOT_VOLATILE;
}

static void flag_unconfirmed(const TiaSlotPair *pair)
{
	if (tia_slot_pair_differs(pair) && !(pair->slots[0]->flags & TIA_SLOT_VOLATILE))
		pair->slots[0]->flags |= TIA_SLOT_UNCONFIRMED;
}

void tia_slots_flag_differing(TiaSlots *slots, const TiaSlots *sample)
{
	flag(slots, sample, flag_differing);
}

void tia_slots_flag_again(TiaSlots *slots, const TiaSlots *before)
{
	flag(slots, before, flag_again);
}

void tia_slots_flag_unconfirmed(TiaSlots *slots, const TiaSlots *before)
{
	flag(slots, before, flag_unconfirmed);
}

static void fold(GArray *stage)
{
	for (guint i = 0; stage && i < stage->len; i++) {
		TiaSlot *slot = &g_array_index(stage, TiaSlot, i);
		if (!*slot->name || slot->flags & TIA_SLOT_VOLATILE)
			continue;
		guint64 mixed = (slot->digest + g_str_hash(slot->name)) * 0x9e3779b97f4a7c15U;
		*slot = (TiaSlot){TIA_SLOT_REST, slot->part, 0, (mixed ^ mixed >> 32) & MASK};
	}
	if (stage)
		settle(stage);
}

void tia_slots_fold_libraries(TiaSlots *slots)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, slots->owners);
	for (TiaOwner *owner; g_hash_table_iter_next(&each, NULL, (gpointer *)&owner);)
		for (int stage = 0; tia_owner_is_library(owner) && stage < TIA_N_STAGES; stage++)
			if (!stage || owner->stages[stage] != owner->stages[TIA_COLLECTED])
				fold(owner->stages[stage]);
}
