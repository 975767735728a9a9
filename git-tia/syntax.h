#ifndef GIT_TIA_SYNTAX_H
#define GIT_TIA_SYNTAX_H

/* The tables that describe the command line, for parsing and for completion. */

#include <glib.h>

/* A subcommand. Each is defined as cmd_NAME, and named in `commands` of a Makefile.am. */
typedef struct {
	const char *summary;
	/*
	 * argv[0] is its name. With `error` set, main() reports that and chooses the exit status.
	 */
	int (*run)(char **argv, GError **error);
} Command;

typedef struct {
	const char *name; /* NULL ends a list */
	const Command *command;
} NamedCommand;

/* What a subcommand accepts. */
typedef struct {
	const char *usage;	     /* follows "git tia " */
	const GOptionEntry *options; /* may be NULL; text is best taken as G_OPTION_ARG_FILENAME */
	guint min_operands;
	guint max_operands;
	gboolean passes_arguments;	    /* what follows "--" is for another program */
	const GOptionEntry *shared_options; /* those that other subcommands have too; may be NULL */
} Syntax;

/* Its own GOptionEntry pointers, and then the shared ones. */
GPtrArray *syntax_options(const Syntax *syntax);

#endif
