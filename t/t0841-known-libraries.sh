#!/bin/sh

test_description='the facts about libraries hold; `make check-newest` has all the libraries'

. ./test-lib.sh

test_expect_success 'each library that is installed does what is known of it' '
	python3 -B -m pytest -q -rs -p no:cacheprovider "$TIA_SOURCE_DIR/t/t0841/facts.py"
'

test_expect_success 'the calls that count as pure change nothing that a survey sees' '
	new_repo pure && cp "$TIA_SOURCE_DIR/t/t0841/pure.py" . && echo "import calendar, pure" >conftest.py &&
	echo "from pure import *
def test_a(): assert ITEMS and TABLE and call_all and os.getcwd()" >test_a.py &&
	commit_all && git tia record && echo "pure.call_all()" >>conftest.py && selects &&
	echo "calendar.setfirstweekday(3)" >>conftest.py && selects test_a.py::test_a
'

test_done
