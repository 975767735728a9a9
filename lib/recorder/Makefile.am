# The native recorder, which is loaded into pytest and into each program that its tests start.

recorder_sources = \
	lib/recorder/attach.c \
	lib/recorder/attach.h \
	lib/recorder/audit.c \
	lib/recorder/audit.h \
	lib/recorder/backlog.c \
	lib/recorder/backlog.h \
	lib/recorder/busy.c \
	lib/recorder/busy.h \
	lib/recorder/callers.c \
	lib/recorder/callers.h \
	lib/recorder/children.c \
	lib/recorder/children.h \
	lib/recorder/classes.c \
	lib/recorder/classes.h \
	lib/recorder/codes.c \
	lib/recorder/codes.h \
	lib/recorder/confine.c \
	lib/recorder/confine.h \
	lib/recorder/connect.c \
	lib/recorder/connect.h \
	lib/recorder/container.c \
	lib/recorder/container.h \
	lib/recorder/digests.c \
	lib/recorder/digests.h \
	lib/recorder/early.c \
	lib/recorder/early.h \
	lib/recorder/edges.c \
	lib/recorder/edges.h \
	lib/recorder/events.c \
	lib/recorder/events.h \
	lib/recorder/files.c \
	lib/recorder/files.h \
	lib/recorder/folders.c \
	lib/recorder/folders.h \
	lib/recorder/forks.c \
	lib/recorder/forks.h \
	lib/recorder/graph.c \
	lib/recorder/graph.h \
	lib/recorder/guard.c \
	lib/recorder/guard.h \
	lib/recorder/holdings.c \
	lib/recorder/holdings.h \
	lib/recorder/imports.c \
	lib/recorder/imports.h \
	lib/recorder/intercept.c \
	lib/recorder/intercept.h \
	lib/recorder/kernel.h \
	lib/recorder/known.c \
	lib/recorder/known.h \
	lib/recorder/left-objects.c \
	lib/recorder/left-objects.h \
	lib/recorder/left-places.c \
	lib/recorder/left-places.h \
	lib/recorder/libc-files.c \
	lib/recorder/libc-processes.c \
	lib/recorder/libc-streams.c \
	lib/recorder/libc-system.c \
	lib/recorder/lines.c \
	lib/recorder/lines.h \
	lib/recorder/loaded.c \
	lib/recorder/loaded.h \
	lib/recorder/lookups.c \
	lib/recorder/lookups.h \
	lib/recorder/memo-lanes.c \
	lib/recorder/memo-lanes.h \
	lib/recorder/memos.c \
	lib/recorder/memos.h \
	lib/recorder/methods.c \
	lib/recorder/methods.h \
	lib/recorder/module.c \
	lib/recorder/module.h \
	lib/recorder/monitoring.c \
	lib/recorder/monitoring.h \
	lib/recorder/moves.c \
	lib/recorder/moves.h \
	lib/recorder/places.c \
	lib/recorder/places.h \
	lib/recorder/plugin.c \
	lib/recorder/plugin.h \
	lib/recorder/program.c \
	lib/recorder/program.h \
	lib/recorder/python.c \
	lib/recorder/python.h \
	lib/recorder/reads.c \
	lib/recorder/reads.h \
	lib/recorder/run.c \
	lib/recorder/run.h \
	lib/recorder/sightings.c \
	lib/recorder/sightings.h \
	lib/recorder/slots.c \
	lib/recorder/slots.h \
	lib/recorder/spelled.c \
	lib/recorder/spelled.h \
	lib/recorder/stack.c \
	lib/recorder/stack.h \
	lib/recorder/start.c \
	lib/recorder/start.h \
	lib/recorder/table.c \
	lib/recorder/table.h \
	lib/recorder/text.h \
	lib/recorder/variables.c \
	lib/recorder/variables.h \
	lib/recorder/walk.c \
	lib/recorder/walk.h \
	lib/recorder/wrappers.c \
	lib/recorder/wrappers.h

EXTRA_DIST += $(recorder_sources)

if HAVE_RECORDER
# git tia asks the same of tia.command as the recorder does of a child.
libtia_a_SOURCES += lib/recorder/program.c

nativedir = $(pkglibdir)
native_DATA = git-tia/recorder.so
CLEANFILES += git-tia/recorder.so

# These come after CFLAGS. A sanitizer's runtime cannot be brought into an ordinary program, the
# checked variants of _FORTIFY_SOURCE are among what is defined here, and dlopen() needs a jump.
RECORDER_CFLAGS = -fno-sanitize=all -U_FORTIFY_SOURCE -O2 -foptimize-sibling-calls -fPIC \
	-fvisibility=hidden
git-tia/recorder.so: $(recorder_sources) Makefile
	$(AM_V_CCLD)$(MKDIR_P) git-tia && $(CC) -D_GNU_SOURCE -I$(srcdir)/lib $(CPPFLAGS) $(AM_CFLAGS) \
		$(CFLAGS) $(RECORDER_CFLAGS) $(RECORDER_CHECKS) -shared -Wl,-Bsymbolic,-z,now,-z,defs \
		$(LDFLAGS) -o $@.new $(srcdir)/lib/recorder/*.c $(RECORDER_LIBS) && mv $@.new $@
endif
