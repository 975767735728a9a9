# `make check T='t0010-*.sh'` runs some of the scripts. The slow ones start first, so that no core
# is idle at the end; prove runs a script once, however often it is named.
T = t0100-*.sh t0[78]*.sh t[0-9]*.sh
JOBS = $$(getconf _NPROCESSORS_ONLN)

# Takes a directory and settings, and configures another build there.
configure_variant = variant() { \
	grammar=$$(test -z '$(GRAMMAR_DIR)' || { cd '$(GRAMMAR_DIR)' && pwd; }) && $(MKDIR_P) "$$1" && \
	cd "$$1" && shift && '$(abs_srcdir)/configure' -q --with-tree-sitter-python="$${grammar:-no}" "$$@"; \
	}; variant

clean-local:
	rm -rf bytecode newest packages sanitized tools

check_PROGRAMS = t/properties/fingerprints t/properties/maps t/unit/select
t_unit_select_SOURCES = t/unit/project.c t/unit/project.h t/unit/select.c
if HAVE_RECORDER
check_PROGRAMS += t/properties/recorder
t_properties_recorder_SOURCES = t/properties/recorder.c lib/recorder/places.c lib/recorder/run.c \
	lib/recorder/table.c
endif

check-local: all $(check_PROGRAMS)
	cd $(srcdir)/t && TIA_BUILD_DIR='$(abs_builddir)' prove -j "$(JOBS)" --exec sh $(T)

# Under a minute on two cores: the quickest broad scripts, and one case of the judge for each rule.
QUICK_T = t0100-*.sh t0070-*.sh t000*.sh t0020-*.sh t0030-*.sh t0500-*.sh t0600-*.sh
check-quick:
	$(MAKE) $(AM_MAKEFLAGS) -j "$(JOBS)" check T='$(QUICK_T)' TIA_TEST_JUDGE=--first

check-coverage:
	TIA_TEST_MODE=thorough $(MAKE) $(AM_MAKEFLAGS) check T=t0611-whole-report.sh

check-kills:
	TIA_TEST_KILLS=200 $(MAKE) $(AM_MAKEFLAGS) check T=t0800-kills.sh

check-properties:
	TIA_TEST_EDITS=200000 TIA_TEST_MODE=thorough $(MAKE) $(AM_MAKEFLAGS) check T=t0831-properties.sh

# TIA_TEST_JUDGE takes more arguments of t/judge/run-cases, such as a pattern for a sample.
check-renamed:
	$(MAKE) $(AM_MAKEFLAGS) check T=t0100-judge.sh TIA_TEST_JUDGE="--rename $$TIA_TEST_JUDGE"

# NEWEST is a prefix with another git, libgit2 and Python, such as .ci/run gets from conda-forge.
NEWEST_T = t03[0-3]*.sh t081*.sh t084*.sh
check-newest:
	@test -x '$(NEWEST)/bin/git' || { echo 'usage: make check-newest NEWEST=<prefix>' >&2; exit 1; }
	$(configure_variant) newest CFLAGS=-O0 PKG_CONFIG_PATH='$(NEWEST)/lib/pkgconfig' \
		LDFLAGS='-Wl,--disable-new-dtags,-rpath,$(NEWEST)/lib'
	$(MAKE) -C newest -j "$(JOBS)" all
	TIA_TEST_PYTHON='$(NEWEST)' $(MAKE) -C newest check T='$(NEWEST_T)'

# All the judge's cases that need libraries, of which check-newest runs a sample.
check-libraries: all
	PATH='$(abs_builddir)/git-tia':'$(NEWEST)/bin':"$$PATH" \
		$(srcdir)/t/judge/run-cases --cases $(srcdir)/t/judge/library-cases

# The judge's cases for databases, on Debian's PostgreSQL in place of SQLite. NEWEST has the libraries.
check-postgres: all
	PATH='$(abs_builddir)/git-tia':'$(NEWEST)/bin':"$$PATH" $(srcdir)/t/with-postgres \
		$(srcdir)/t/judge/run-cases --cases $(srcdir)/t/judge/library-cases '.-models/'

# SUITE is a clone and its options; see t/real-suite.
check-suite: all
	PATH='$(abs_builddir)/git-tia':"$$PATH" $(srcdir)/t/real-suite $(SUITE)

# PACKAGES is a prefix whose Python has pytest and the packages. By default, one is made here.
# PACKAGE_OPTIONS are those of t/large-packages.
PACKAGES = $(abs_builddir)/packages
$(abs_builddir)/packages/bin/pytest:
	micromamba create -y -q -p '$(abs_builddir)/packages' -c conda-forge python=3.13 pytest=8 \
		aiohttp astroid babel botocore celery django dnspython docutils hypothesis jinja2 \
		matplotlib-base networkx nltk numpy openpyxl pandas pip prompt_toolkit pydantic \
		pyparsing pyyaml rich scikit-learn scipy setuptools sphinx sqlalchemy sqlglot sympy \
		tornado twisted werkzeug

check-packages: all $(PACKAGES)/bin/pytest
	PATH='$(abs_builddir)/git-tia:$(PACKAGES)/bin':"$$PATH" \
		$(srcdir)/t/large-packages $(PACKAGE_OPTIONS)

# TOOLS is a prefix with these launchers and installers. By default, one is made here.
TOOLS = $(abs_builddir)/tools
$(abs_builddir)/tools/bin/tox:
	micromamba create -y -q -p '$(abs_builddir)/tools' -c conda-forge python=3.13 auditwheel \
		bubblewrap git hatch nox pip poetry pytest setuptools tox uv

check-launchers: all $(TOOLS)/bin/tox
	TIA_TEST_PYTHON='$(TOOLS)' $(MAKE) $(AM_MAKEFLAGS) check T='launchers.sh t0035-*.sh'

# t/perf/README says what BENCH takes.
bench: all
	PATH='$(abs_builddir)/git-tia':"$$PATH"; $(srcdir)/t/perf/selection $(BENCH); status=$$?; \
		$(srcdir)/t/perf/whole-report $(BENCH_COVERAGE) && exit $$status

.PHONY: check-libraries check-postgres
.PHONY: bench check-coverage check-kills check-launchers check-newest check-packages check-properties check-quick \
	check-renamed check-suite
EXTRA_DIST += t bootstrap
