AM_CPPFLAGS = -D_XOPEN_SOURCE=700 -I$(srcdir)/lib -Igit-tia -DTIA_DATADIR='"$(pkgdatadir)"' \
	$(DEPS_CFLAGS) $(MSGPACK_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra
ARFLAGS = cr
LDADD = libtia.a $(grammar_objects) $(DEPS_LIBS) $(MSGPACK_LIBS) $(GRAMMAR_LIBS)

bin_PROGRAMS = git-tia/git-tia
noinst_LIBRARIES = libtia.a
recorderdir = $(pkgdatadir)/git_tia

# Each part adds its own files, and names the subcommands that it defines.
commands =
libtia_a_SOURCES =
git_tia_git_tia_SOURCES = git-tia/main.c git-tia/command.c git-tia/command.h
dist_recorder_DATA =
dist_man_MANS =
EXTRA_DIST =
CLEANFILES = git-tia/commands.def git-tia/git-tia.python

include lib/Makefile.am
include lib/coverage/Makefile.am
include lib/drift/Makefile.am
include lib/graph/Makefile.am
include hooks/Makefile.am
include t/Makefile.am

BUILT_SOURCES = git-tia/commands.def
git-tia/commands.def: Makefile
	$(AM_V_GEN)$(MKDIR_P) git-tia && printf 'TIA_COMMAND(%s)\n' $(commands) >$@

all-local: git-tia/git-tia.python
git-tia/git-tia.python:
	$(AM_V_GEN)$(MKDIR_P) git-tia && rm -f $@ && ln -s '$(abs_srcdir)/lib/python' $@

if BUILD_GRAMMAR
grammar_objects = grammar-parser.o grammar-scanner.o
CLEANFILES += $(grammar_objects)
grammar-parser.o: $(GRAMMAR_DIR)/src/parser.c
	$(AM_V_CC)$(CC) $(CFLAGS) -I$(GRAMMAR_DIR)/src -c -o $@ $(GRAMMAR_DIR)/src/parser.c
grammar-scanner.o: $(GRAMMAR_DIR)/src/scanner.c
	$(AM_V_CC)$(CC) $(CFLAGS) -I$(GRAMMAR_DIR)/src -c -o $@ $(GRAMMAR_DIR)/src/scanner.c
endif
