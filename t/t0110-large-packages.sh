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

test_done
