#ifndef TIA_RECORDER_FILES_H
#define TIA_RECORDER_FILES_H

/*
 * What it means that a file is used. A path is relative to `folder`, which is a descriptor or
 * AT_FDCWD. All of this needs the guard.
 */

#include "recorder/callers.h"

void tia_file_use(TiaUse use, int folder, const char *path);
void tia_file_use_by(const TiaCaller *caller, TiaUse use, int folder, const char *path);
/* Comes before the call, and returns whether that makes the file's content if it succeeds. */
bool tia_file_open(int folder, const char *path, int flags);
/* Comes before a call that needs the name to be free, or with `may_exist`, only its folder. */
void tia_file_need_room(int folder, const char *path, bool may_exist);
/* What the tests themselves have written is no input. What a child wrote stands for that child. */
void tia_file_made(int folder, const char *path);
/* Comes before a link or a move, and returns whether the new name is of something that was made. */
bool tia_file_pass_on(int folder, const char *path);

/*
 * Fills in what an access to a path depends on: the path, and where its links lead. If a child has
 * made it, this sees that child.
 */
#define TIA_MAX_KEYS 2
int tia_file_keys(const char *absolute, const char *keys[TIA_MAX_KEYS]);

/* Says whether a test is running. */
void tia_files_set_testing(bool value);
bool tia_files_is_testing(void);

#endif
