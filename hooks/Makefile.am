# Hooks and sharing.

commands += install uninstall hook push fetch export import gc

git_tia_git_tia_SOURCES += \
	git-tia/batch.c \
	git-tia/batch.h \
	git-tia/export.c \
	git-tia/gate.c \
	git-tia/gate.h \
	git-tia/gc.c \
	git-tia/hook.c \
	git-tia/import.c \
	git-tia/install.c \
	git-tia/output.c \
	git-tia/output.h \
	git-tia/share.c

libtia_a_SOURCES += \
	lib/hooks/background.c \
	lib/hooks/background.h \
	lib/hooks/install.c \
	lib/hooks/install.h \
	lib/hooks/pushed.c \
	lib/hooks/pushed.h \
	lib/hooks/verify.c \
	lib/hooks/verify.h \
	lib/project/schedule.c \
	lib/project/schedule.h \
	lib/project/visit.c \
	lib/project/visit.h \
	lib/repo/checkout.c \
	lib/repo/checkout.h \
	lib/repo/ignored.c \
	lib/repo/ignored.h \
	lib/repo/ledger.c \
	lib/repo/ledger.h \
	lib/repo/lock.c \
	lib/repo/lock.h \
	lib/repo/transport.c \
	lib/repo/transport.h \
	lib/report/markdown.c \
	lib/report/markdown.h \
	lib/runner/shard.c \
	lib/runner/shard.h \
	lib/share/combine.c \
	lib/share/combine.h \
	lib/share/parcel.c \
	lib/share/parcel.h \
	lib/share/prune.c \
	lib/share/prune.h \
	lib/share/remote.c \
	lib/share/remote.h

dist_recorder_DATA += lib/python/git_tia/redirect.py
redirectdir = $(pkgdatadir)/redirect
dist_redirect_DATA = lib/python/redirect/sitecustomize.py

dist_man_MANS += man/git-tia-hooks.7 man/git-tia-sharing.7
EXTRA_DIST += .pre-commit-hooks.yaml hooks/post-commit hooks/pre-push

# The program carries the scripts as C strings.
hook_strings = hooks/post-commit.inc hooks/pre-push.inc
quote_script = $(MKDIR_P) hooks && sed 's/[\\"]/\\&/g; s/.*/"&\\n"/'
CLEANFILES += $(hook_strings)
lib/hooks/install.$(OBJEXT): $(hook_strings)
hooks/post-commit.inc: hooks/post-commit
	$(AM_V_GEN)$(quote_script) $(srcdir)/hooks/post-commit >$@
hooks/pre-push.inc: hooks/pre-push
	$(AM_V_GEN)$(quote_script) $(srcdir)/hooks/pre-push >$@
