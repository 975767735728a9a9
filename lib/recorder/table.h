#ifndef TIA_RECORDER_TABLE_H
#define TIA_RECORDER_TABLE_H

/*
 * Memory that does not come from malloc(), which can itself be the caller, or be locked for good
 * after a fork. Nothing here is thread-safe, and each function returns NULL if memory runs out.
 */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed, and never freed. */
void *tia_allocate(size_t size);
const char *tia_keep(const char *text);

/* An array that grows. A zeroed one is empty. */
typedef struct {
	void *items;
	size_t count;
	size_t bytes; /* that are mapped */
} TiaList;

/* Returns the place of a new last item. Earlier ones may move. */
void *tia_list_add(TiaList *list, size_t item_size);
void tia_list_free(TiaList *list);

/* Strings with values of one size, which never move. A zeroed table is empty. */
typedef struct {
	struct TiaSlot *slots;
	size_t capacity;
	size_t count;
} TiaTable;

/* Adds a zeroed value of that size for a new key, unless the size is 0. */
void *tia_table_get(TiaTable *table, const char *key, size_t value_size);
/* The table's copy of the key that a value is under. */
const char *tia_table_key(const void *value, size_t value_size);

/* Addresses with a word each. A zeroed one is empty. */
typedef struct {
	struct TiaWord *slots;
	size_t capacity;
	size_t count;
} TiaWords;

/* The word of an address, which is 0 if `may_add` has just added it. Adding moves the others. */
uint64_t *tia_words_get(TiaWords *words, const void *address, bool may_add);
void tia_words_free(TiaWords *words);

#endif
