#!/bin/sh

test_description='recording beside other tools'

. ./test-lib.sh
load_plugins

test_expect_success 'a map recorded under xdist serves a plain run, and the reverse' '
	new_project parallel &&
	git tia record -- -n 2 &&
	selects &&
	edit_add &&
	selects test_calc.py::test_add &&
	git tia run -- -n 2 >../out &&
	grep "1 passed" ../out &&
	selects
'

test_expect_success 'a test that kills its worker stays selected' '
	git checkout -q . &&
	swap calc.py "a + b" "__import__(\"os\")._exit(1)" &&
	test_expect_code 1 git tia run -- -n 1 &&
	selects test_calc.py::test_add
'

test_expect_success 'branch coverage is what plain pytest reports' '
	new_project covered &&
	printf "def sign(x):\n    if x < 0:\n        return -1\n    return 1\n" >>calc.py &&
	echo "def test_sign(): assert calc.sign(1) == 1" >>test_calc.py &&
	commit_all &&
	pytest --cov=calc --cov-branch | grep "^calc.py" >../plain &&
	git tia record -- --cov=calc --cov-branch | grep "^calc.py" >../recorded &&
	test_cmp ../plain ../recorded &&
	edit_add &&
	selects test_calc.py::test_add
'

test_expect_success 'a coverage threshold holds for a selective run as for a full one' '
	git tia run -- --cov=calc --cov-fail-under=80 && swap calc.py "b + a" "a + b + 0" &&
	git tia run -- --cov=calc --cov-fail-under=80 >../out && grep "1 passed" ../out &&
	grep "Total coverage: 87.50%" ../out &&
	test_expect_code 1 git tia record -- --cov=calc --cov-fail-under=99
'

test_expect_success 'tests cannot tell that they are recorded' '
	new_repo hidden &&
	write test_hidden.py <<-\EOF &&
		import os, sys, warnings
		from unittest import mock

		def test_failed_import_has_no_more_frames():
		    try:
		        import no_such_module
		    except ImportError as error:
		        assert error.__traceback__.tb_next is None

		def test_mocks_count_only_their_own_calls():
		    with mock.patch("os.lstat") as lstat, mock.patch("os.getcwd") as getcwd:
		        open(".gitignore").close()
		    assert not lstat.called and not getcwd.called

		def test_import_path_is_the_users():
		    assert "PYTHONPATH" not in os.environ
	EOF
	commit_all &&
	pytest &&
	git tia record
'

test_expect_success 'an object at the address of a dropped result is not taken for that result' '
	new_repo forms && write app.py <<-\EOF &&
		class Form:
		    _rows = None
		    def rows(self):
		        if self._rows is None:
		            self._rows = [1, 2, 3]
		        return self._rows
		LATER = {"rows": None}
	EOF
	write test_app.py <<-\EOF &&
		import app, os
		def test_fill():
		    lists = [None] * 1000
		    address = id(app.Form().rows()) if os.path.exists("on") else None
		    for i in range(1000): lists[i] = [2]
		    app.LATER["rows"] = [each for each in lists if id(each) == address]
		    assert app.LATER["rows"] or not address
		def test_read(): assert app.LATER is not None
	EOF
	commit_all && git tia record && : >on && git tia run >../out 2>&1 &&
	grep "1 passed" ../out && ! grep "running again" ../out
'

test_done
