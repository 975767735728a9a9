#include "recorder/table.h"

#include "recorder/text.h"

#include <stdalign.h>
#include <sys/mman.h>

#define CHUNK ((size_t)1 << 16)
#define FIRST_CAPACITY 256

typedef struct TiaSlot {
	uint64_t hash;
	char *value; /* followed by its key */
	const char *key;
} Slot;

static void *map(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return memory == MAP_FAILED ? NULL : memory;
}

void *tia_allocate(size_t size)
{
	static char *next;
	static size_t left;
	size = (size + alignof(uint64_t) - 1) & ~(alignof(uint64_t) - 1);
	if (size > CHUNK / 4)
		return map(size);
	if (size > left) {
		next = map(CHUNK);
		left = next ? CHUNK : 0;
	}
	if (!next)
		return NULL;
	left -= size;
	next += size;
	return next - size;
}

const char *tia_keep(const char *text)
{
	size_t size = strlen(text) + 1;
	char *copy = tia_allocate(size);
	return copy ? memcpy(copy, text, size) : NULL;
}

void *tia_list_add(TiaList *list, size_t item_size)
{
	if ((list->count + 1) * item_size > list->bytes) {
		size_t bytes = list->bytes ? 2 * list->bytes : CHUNK;
		void *items = list->bytes ? mremap(list->items, list->bytes, bytes, MREMAP_MAYMOVE)
					  : map(bytes);
		if (!items || items == MAP_FAILED)
			return NULL;
		list->items = items;
		list->bytes = bytes;
	}
	return (char *)list->items + list->count++ * item_size;
}

void tia_list_free(TiaList *list)
{
	if (list->bytes)
		munmap(list->items, list->bytes);
	*list = (TiaList){0};
}

static Slot *find(const TiaTable *table, uint64_t hash, const char *key)
{
	for (size_t i = hash ^ hash >> 32;; i++) {
		Slot *slot = &table->slots[i & (table->capacity - 1)];
		if (!slot->value || (slot->hash == hash && tia_equal(slot->key, key)))
			return slot;
	}
}

static bool grow(TiaTable *table)
{
	size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
	TiaTable larger = {map(capacity * sizeof(Slot)), capacity, table->count};
	if (!larger.slots)
		return false;
	for (size_t i = 0; i < table->capacity; i++)
		if (table->slots[i].value)
			*find(&larger, table->slots[i].hash, table->slots[i].key) = table->slots[i];
	if (table->slots)
		munmap(table->slots, table->capacity * sizeof(Slot));
	*table = larger;
	return true;
}

/* Most keys are long paths, so it takes a word at a time. */
static uint64_t hash_key(const char *key, size_t length)
{
	uint64_t hash = length, word;
	for (; length >= sizeof word; key += sizeof word, length -= sizeof word) {
		memcpy(&word, key, sizeof word);
		hash = tia_mix(hash ^ word);
	}
	return tia_hash(hash, key, length);
}

void *tia_table_get(TiaTable *table, const char *key, size_t value_size)
{
	if (2 * table->count >= table->capacity && !grow(table))
		return NULL;
	size_t length = strlen(key);
	uint64_t hash = hash_key(key, length);
	Slot *slot = find(table, hash, key);
	if (slot->value || !value_size)
		return slot->value;
	char *value = tia_allocate(value_size + length + 1);
	if (value) {
		*slot = (Slot){hash, value, memcpy(value + value_size, key, length + 1)};
		table->count++;
	}
	return value;
}

const char *tia_table_key(const void *value, size_t value_size)
{
	return (const char *)value + value_size;
}

typedef struct TiaWord {
	const void *address;
	uint64_t word;
} Word;

static Word *find_word(const TiaWords *words, const void *address)
{
	for (size_t i = tia_mix((uintptr_t)address);; i++) {
		Word *slot = &words->slots[i & (words->capacity - 1)];
		if (!slot->address || slot->address == address)
			return slot;
	}
}

static bool grow_words(TiaWords *words)
{
	size_t capacity = words->capacity ? 2 * words->capacity : FIRST_CAPACITY;
	TiaWords larger = {map(capacity * sizeof(Word)), capacity, words->count};
	if (!larger.slots)
		return false;
	for (size_t i = 0; i < words->capacity; i++)
		if (words->slots[i].address)
			*find_word(&larger, words->slots[i].address) = words->slots[i];
	tia_words_free(words);
	*words = larger;
	return true;
}

uint64_t *tia_words_get(TiaWords *words, const void *address, bool may_add)
{
	if (may_add ? 2 * words->count >= words->capacity && !grow_words(words) : !words->slots)
		return NULL;
	Word *slot = find_word(words, address);
	if (!slot->address && may_add) {
		slot->address = address;
		words->count++;
	}
	return slot->address ? &slot->word : NULL;
}

void tia_words_free(TiaWords *words)
{
	if (words->slots)
		munmap(words->slots, words->capacity * sizeof(Word));
	*words = (TiaWords){0};
}
