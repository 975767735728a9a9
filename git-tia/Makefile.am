bin_PROGRAMS = git-tia/git-tia

# In the order of `git tia -h`. Each has a Command named cmd_NAME.
commands = record run watch select explain status audit install uninstall hook push fetch export \
	import gc ci coverage report mcp drift

BUILT_SOURCES = git-tia/commands.def
CLEANFILES += git-tia/commands.def git-tia/git-tia.python
git-tia/commands.def: Makefile
	$(AM_V_GEN)$(MKDIR_P) git-tia && printf 'TIA_COMMAND(%s)\n' $(commands) >$@

all-local: git-tia/git-tia.python
git-tia/git-tia.python:
	$(AM_V_GEN)$(MKDIR_P) git-tia && rm -f $@ && ln -s '$(abs_srcdir)/lib/python' $@

git_tia_git_tia_SOURCES = \
	git-tia/audit.c \
	git-tia/batch.c \
	git-tia/batch.h \
	git-tia/ci.c \
	git-tia/command.c \
	git-tia/command.h \
	git-tia/complete.c \
	git-tia/complete.h \
	git-tia/coverage.c \
	git-tia/drift.c \
	git-tia/explain.c \
	git-tia/export.c \
	git-tia/gc.c \
	git-tia/hook.c \
	git-tia/import.c \
	git-tia/install.c \
	git-tia/main.c \
	git-tia/mcp.c \
	git-tia/messages.c \
	git-tia/messages.h \
	git-tia/output.c \
	git-tia/output.h \
	git-tia/query.c \
	git-tia/query.h \
	git-tia/record.c \
	git-tia/report.c \
	git-tia/run.c \
	git-tia/select.c \
	git-tia/share.c \
	git-tia/status.c \
	git-tia/syntax.c \
	git-tia/syntax.h \
	git-tia/watch.c
