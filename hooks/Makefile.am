# Hooks and sharing.

libtia_a_SOURCES += \
	lib/project/visit.c \
	lib/project/visit.h \
	lib/repo/checkout.c \
	lib/repo/checkout.h \
	lib/repo/ignored.c \
	lib/repo/ignored.h \
	lib/repo/lock.c \
	lib/repo/lock.h

dist_recorder_DATA += lib/python/git_tia/redirect.py
redirectdir = $(pkgdatadir)/redirect
dist_redirect_DATA = lib/python/redirect/sitecustomize.py
