# A second build, with the sanitizers and libFuzzer's instrumentation, is made in sanitized/.
SANITIZER_CC = clang
SANITIZER_CFLAGS = -g -O1 -fno-omit-frame-pointer -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize-recover=all
# msgpack-c reserves room for what an array claims to hold, and copes if there is none.
ASAN_SETTINGS = allocator_may_return_null=1:max_allocation_size_mb=1024
SANITIZER_ENV = G_SLICE=always-malloc G_DEBUG=fatal-criticals UBSAN_OPTIONS=print_stacktrace=1

sanitized/Makefile:
	$(configure_variant) sanitized CC='$(SANITIZER_CC)' CFLAGS='$(SANITIZER_CFLAGS)' \
		RECORDER_CHECKS='-fsanitize=undefined -fsanitize-trap=all'

sanitized-build: sanitized/Makefile
	$(MAKE) -C sanitized -j "$(JOBS)" all
	$(MAKE) -C sanitized -j "$(JOBS)" t/fuzz/fuzz

# A test that expects a failure would hide a report, so the reports go to files.
SANITIZED_CHECK = check
check-sanitized: sanitized-build
	rm -rf sanitized/reports && mkdir sanitized/reports
	$(SANITIZER_ENV) TIA_TEST_SANITIZED=1 \
		ASAN_OPTIONS='$(ASAN_SETTINGS):log_path="$(abs_builddir)/sanitized/reports/report"' \
		$(MAKE) -C sanitized $(SANITIZED_CHECK); \
	status=$$?; ! grep -rh -A 40 -e ERROR -e 'runtime error' sanitized/reports && exit $$status

FUZZ_TARGETS = map log outline outline-cache coverage-note lcov cobertura clover jacoco go json \
	coveragepy
FUZZ_OPTIONS = -max_total_time=600

fuzz: sanitized-build
	cd sanitized && $(SANITIZER_ENV) ASAN_OPTIONS='$(ASAN_SETTINGS)' \
		'$(abs_srcdir)/t/fuzz/run' "$(JOBS)" '$(FUZZ_TARGETS)' $(FUZZ_OPTIONS)

EXTRA_PROGRAMS = t/fuzz/fuzz
t_fuzz_fuzz_SOURCES = t/fuzz/coverage.c t/fuzz/fuzz.h t/fuzz/log.c t/fuzz/main.c t/fuzz/map.c \
	t/fuzz/outline.c
t_fuzz_fuzz_LDFLAGS = -fsanitize=fuzzer

.PHONY: sanitized-build check-sanitized fuzz
