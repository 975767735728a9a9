#ifndef GIT_TIA_COMMAND_H
#define GIT_TIA_COMMAND_H

#include "syntax.h"

enum {
	TIA_EXIT_OK = 0,
	TIA_EXIT_GATE = 1,
	TIA_EXIT_FATAL = 128,
	TIA_EXIT_USAGE = 129,
};

/* Commands that are chosen by a word, as in `git tia WORD` and `git tia coverage WORD`. */
typedef struct {
	const char *invocation; /* what comes before the word */
	const char *noun;	/* "command" */
	const char *epilogue;	/* ends the usage */
	const NamedCommand *commands;
} Menu;

/* Runs the command that argv[0] names, or lists them all. */
int dispatch(const Menu *menu, char **argv, GError **error);

typedef struct {
	GStrv operands;
	const char *const *passed; /* after "--"; borrowed from argv, and never NULL */
} Arguments;

void arguments_clear(Arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

/* Sets the options' variables. For -h, --help and --complete it prints the answer and exits. */
gboolean parse_arguments(const Syntax *syntax, char **argv, Arguments *arguments, GError **error);

/* Sets a TIA_ERROR_USAGE and returns TIA_EXIT_USAGE. */
int usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
