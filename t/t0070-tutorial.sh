#!/bin/sh

test_description='the commands of git-tia-tutorial(7) print what it shows'

# The page is written for Debian's Python, and for a shell in which nothing is set up.
unset TIA_TEST_PYTHON
. ./test-lib.sh
unset GIT_TIA_KEY PYTHONDONTWRITEBYTECODE
load_plugins

if ! python3 -c 'import toolz; assert toolz.__version__ == "0.12.0"' 2>/dev/null; then
	skip_all="needs Debian 12's python3-toolz"
	test_done
fi

# Each command of the page becomes a folder in steps/, with what it has to print and exit with.
steps=$PWD/steps
sed -e 's/\\-/-/g' -e "s/\\\\(aq/'/g" -e 's/\\&//g' -e 's/\\e/\\/g' \
	"$TIA_SOURCE_DIR/man/git-tia-tutorial.7" | awk '
	/^\.SH / { section = substr($0, 5) }
	/^\.E[XE]$/ { is_example = /X/; next }
	!is_example { next }
	/^\$ / {
		step = sprintf("steps/%02d", ++count)
		system("mkdir -p " step)
		print section >(step "/section")
		print substr($0, 3) >(step "/command")
		printf "" >(step "/shown")
		next
	}
	/^\.\\" exits with / { print $NF >(step "/status"); next }
	{ print >(step "/shown") }'

# is_as_shown SHOWN PRINTED: but for times, the names of commits, and what "..." stands for.
is_as_shown() {
	python3 - "$@" <<-'END'
		import pathlib, re, sys
		shown, printed = (
		    re.sub(r"\b[0-9a-f]{7}\b|\b\d+\.\d+s\b", "#", pathlib.Path(name).read_text())
		    for name in sys.argv[1:]
		)
		pattern = ".*".join(map(re.escape, shown.split("...")))
		assert re.fullmatch(pattern, printed, re.DOTALL), f"shown:\n{shown}printed:\n{printed}"
	END
}

# follow SECTION: runs its commands in this shell, and removes each step that went as shown.
follow() {
	grep -qx "$1" "$steps"/*/section || return 1
	for step in "$steps"/*; do
		grep -qx "$1" "$step/section" || continue
		cat "$step/command" &&
			test_expect_code "$(cat "$step/status" 2>/dev/null || echo 0)" \
				eval '. "$step/command" >"$step/printed" 2>&1' &&
			is_as_shown "$step/shown" "$step/printed" && rm -r "$step" || return 1
	done
}

test_expect_success 'after a first recording, nothing has to run' '
	follow "A FIRST RECORDING"
'

test_expect_success 'an edit runs the tests that can notice it, until they pass' '
	follow "AN EDIT"
'

test_expect_success 'a tested commit is pushed at once, and a broken one is blocked' '
	follow "A GATED PUSH"
'

test_expect_success 'a clone with the key goes by the shared map' '
	follow "A SHARED MAP"
'

test_expect_success 'the page has no other command' '
	ls "$steps" >"$HOME/left" && lines_are "$HOME/left"
'

test_done
