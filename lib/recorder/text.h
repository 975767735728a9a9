#ifndef TIA_RECORDER_TEXT_H
#define TIA_RECORDER_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TIA_COUNT(array) (sizeof(array) / sizeof *(array))
#define TIA_HASH_START 0xcbf29ce484222325U

/* The rest of `text`, or NULL if it starts otherwise. */
static inline const char *tia_after(const char *text, const char *start)
{
	size_t length = strlen(start);
	return strncmp(text, start, length) == 0 ? text + length : NULL;
}

static inline bool tia_ends_with(const char *text, const char *end)
{
	size_t length = strlen(text), wanted = strlen(end);
	return length >= wanted && strcmp(text + length - wanted, end) == 0;
}

static inline bool tia_equal(const char *one, const char *other)
{
	return strcmp(one, other) == 0;
}

/* FNV-1a. Never 0. */
static inline uint64_t tia_hash(uint64_t hash, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3U;
	return hash ? hash : 1;
}

/* Spreads each bit over all the others. */
static inline uint64_t tia_mix(uint64_t value)
{
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
	value = (value ^ value >> 27) * 0x94d049bb133111ebU;
	return value ^ value >> 31;
}

/* Depends on the order of its arguments. */
static inline uint64_t tia_pair(uint64_t first, uint64_t second)
{
	return tia_mix(tia_mix(first + TIA_HASH_START) + second);
}

/* Copies as much as fits, and returns whether that was all. */
static inline bool tia_copy(char *to, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);
	memmove(to, text, length);
	bool is_whole = !text[length];
	to[length] = '\0';
	return is_whole;
}

#endif
