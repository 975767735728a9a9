#ifndef TIA_RECORDER_PLACES_H
#define TIA_RECORDER_PLACES_H

/* Tells the project's files from everything else. Each buffer here has PATH_MAX bytes. */

#include <stdbool.h>
#include <stdint.h>

/* Joins a path to the folder of a descriptor, or of AT_FDCWD. Fails if it names nothing. */
bool tia_place_absolute(char *absolute, int folder, const char *path);
/* Takes out ".", ".." and spare slashes, without looking at the disk. */
void tia_place_normalize(char *plain, const char *absolute);
/* Follows links as far as they lead, whether or not anything is there. */
void tia_place_resolve(char *real, const char *absolute);
/* Likewise, but takes the links among the folders to stay as they are. Needs the lock. */
void tia_place_resolve_module(char *real, const char *absolute);

/* What is left of a plain path below a folder: "" for the folder itself, and NULL outside. */
const char *tia_place_below(const char *folder, const char *plain);
/* Likewise below the root, wherever that is mounted. */
const char *tia_place_below_root(const char *plain);
/* A plain path relative to the root, if it is the project's. Else NULL. */
const char *tia_place_in_project(const char *plain);
/* Whether it is named like what tools keep beside the sources, such as bytecode. */
bool tia_place_is_bookkeeping(const char *path);
/* Whether it is in the user's folder of caches, as this process's variables name that. */
bool tia_place_is_cache(const char *plain);
bool tia_place_is_system(const char *plain);
/* Whether it is of the system or the environment, and no distribution need vouch for it. */
bool tia_place_is_uncompared(const char *plain);
/* A plain path as a map names it, or NULL if what is there counts as no input. */
const char *tia_place_key(const char *plain);

/* Who has made a plain path in this run, or else the nearest folder around it; see run.h. */
uint32_t tia_place_maker(const char *plain);
void tia_place_set_maker(const char *plain, uint32_t maker);

#endif
