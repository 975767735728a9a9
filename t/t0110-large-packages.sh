#!/bin/sh

test_description='the shapes of large packages: star imports, long chains, and the budget'

. ./test-lib.sh

test_expect_success 'a package that re-exports by star imports is recorded' '
	new_repo stars &&
	echo "A = 1" | write pkg/first.py &&
	echo "from .first import *" >pkg/second.py &&
	write pkg/__init__.py <<-\EOF &&
		from .second import *
		try:
		    import absent
		except ImportError:
		    pass
	EOF
	printf "import pkg\ndef test_a(): assert pkg.A\ndef test_b(): pass\n" >test_a.py &&
	commit_all && git tia record -- -q &&
	swap pkg/first.py 1 0 && selects test_a.py::test_a
'

test_expect_success 'so is one that imports from modules that have no files' '
	new_repo virtual &&
	write shim.py <<-\EOF &&
		import sys, urllib.parse
		__path__ = []
		sys.modules["shim.moves"] = urllib
		sys.modules["shim.moves.parse"] = urllib.parse
	EOF
	write test_a.py <<-\EOF &&
		from shim.moves.parse import quote
		SPACE = quote(" ")
		def test_a(): assert SPACE == "%20"
	EOF
	commit_all && git tia record -- -q && selects
'

# Each layer has two modules, which both take all of both in the layer below.
test_expect_success 'a name is followed through 2^40 paths of star imports' '
	new_repo layers && mkdir pkg &&
	printf "DEEP = 1\nOTHER = 1\n" >pkg/a0.py && : >pkg/b0.py &&
	for i in $(seq 40); do
		printf "from .a$((i - 1)) import *\nfrom pkg.b$((i - 1)) import *\n" |
			tee "pkg/a$i.py" >"pkg/b$i.py" || return 1
	done &&
	echo "from .a40 import *" >pkg/__init__.py &&
	write test_a.py <<-\EOF &&
		from pkg import *
		def test_deep(): assert len([DEEP]) == DEEP
		def test_other(): assert OTHER
	EOF
	commit_all && git config tia.planSteps 100k && git tia record -- -q &&
	swap pkg/a0.py "DEEP = 1" "DEEP = 2" && selects test_a.py::test_deep
'

test_expect_success 'and through as many of imports that have a fallback' '
	git reset -q --hard &&
	for i in $(seq 25); do
		printf "try: from .a$((i - 1)) import DEEP\nexcept ImportError: from .b$((i - 1)) import DEEP\n" |
			tee "pkg/a$i.py" >"pkg/b$i.py" || return 1
	done &&
	printf "from .a25 import DEEP\nOTHER = 1\n" >pkg/__init__.py &&
	commit_all && git config tia.planSteps 1m && git tia record -- -q &&
	swap pkg/a0.py "DEEP = 1" "DEEP = 2" && selects test_a.py::test_deep
'

# all_run_for WORDS: every test is selected, for that reason.
all_run_for() {
	git tia select >../out && grep "^selected all 2 tests" ../out && grep "$1" ../out
}

test_expect_success 'set up a constant that one of two tests reads' '
	new_project budget && echo "ZERO = 0" >>calc.py &&
	swap calc.py "a + b" "a + b + ZERO" && commit_all && git tia record -- -q &&
	swap calc.py "ZERO = 0" "ZERO = 1" && selects test_calc.py::test_add
'

test_expect_success 'past the budget of work, all tests run, and the reason says so' '
	git config tia.planSteps 10 && test_when_finished "git config --unset tia.planSteps" &&
	all_run_for "planning takes more work than tia.planSteps allows"
'

test_expect_success 'wherever the work runs out, the test that fails is selected' '
	for steps in $(seq 0 80) 100 200 400 800 1600 3200 6400 12800 25600 51200; do
		git -c "tia.planSteps=$steps" tia select --format list >../out &&
			grep -q test_add ../out || return 1
	done &&
	lines_are ../out test_calc.py::test_add
'

test_expect_success 'past the budget of memory too' '
	git config tia.planMemory 100 && test_when_finished "git config --unset tia.planMemory" &&
	all_run_for "planning takes more memory than tia.planMemory allows" &&
	test_expect_code 1 git tia run -- -q >../out && grep "1 failed, 1 passed" ../out
'

test_expect_success 'a recording that was too costly to analyse still serves for function bodies' '
	git reset -q --hard && git -c tia.planMemory=0 -c tia.planSteps=0 tia record -- -q &&
	swap calc.py "a * b" "b * a" && selects test_calc.py::test_mul
'

test_expect_success 'but runs all tests for an edit to what runs at import' '
	git reset -q --hard && echo "TWO = int(2)" >>calc.py && commit_all &&
	git -c tia.planSteps=0 tia record -- -q && swap calc.py "int(2)" "int(3)" &&
	all_run_for "calc.py: TWO changed" && git tia explain test_calc.py::test_mul >../out &&
	grep "may act on state that cannot be compared" ../out
'

test_expect_success 'a budget that is no number is refused' '
	for value in lots 1t -1 1kk k 99999999999999999g; do
		test_must_fail git -c "tia.planSteps=$value" tia select 2>../err &&
			grep "bad value" ../err || return 1
	done
'

test_expect_success 'a chain of aliases that is longer than the stack is followed' '
	new_project chain &&
	awk "BEGIN { print \"a0 = []\"; for (i = 1; i <= 30000; i++) print \"a\" i \" = a\" i - 1 }" >>calc.py &&
	printf "import calc\ndef test_empty(): assert not calc.a0\n" >test_chain.py &&
	commit_all && git tia record -- -q && echo "a30000.append(1)" >>calc.py &&
	test_expect_code 1 git tia run -- -q >../out && grep "^FAILED test_chain.py::test_empty" ../out
'

test_done
