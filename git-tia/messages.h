#ifndef GIT_TIA_MESSAGES_H
#define GIT_TIA_MESSAGES_H

/* Sends the library's notices to standard error, and its progress too if that is a terminal. */
void show_messages(void);

/* `prefix` is "fatal: " or "error: ". */
void print_error(const char *prefix, const char *message);

#endif
