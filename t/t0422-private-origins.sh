#!/bin/sh
test_description='private text stays out, whichever way it took into a name'
. ./test-lib.sh
# shellcheck source=lib-privacy.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

test_expect_success 'an id from an ignored database' '
	new_repo database && echo "*.bin" >>.gitignore && printf "\\000zenith" >customers.bin &&
	echo "NAMES = [open(\"customers.bin\").read()[1:]]" >helper.py && write test_a.py <<-\EOF && commit_all &&
		import helper, pytest
		@pytest.mark.parametrize("name", [*helper.NAMES, "spelled"])
		def test_customer(name): pass
	EOF
	git tia record && publish && lacks ../dump zenith && grep -a spelled ../dump && selects
'

test_expect_success 'a variable that is named after a value, and a module from a listing' '
	new_repo named && echo "X = 1" | write ../loose/acme_prod.py && write test_a.py <<-\EOF && commit_all &&
		import importlib, os
		def test_variable(): os.environ.get("URL_" + os.environ["CUSTOMER"].upper())
		def test_module(): importlib.import_module(os.listdir(os.environ["PYTHONPATH"])[0][:-3])
	EOF
	(export CUSTOMER=zenithcorp PYTHONPATH="$PWD/../loose" && git tia record && selects) && publish &&
	lacks ../dump ZENITHCORP acme_prod
'

test_expect_success 'an edit that is left out of the commit' '
	new_project edited && echo "PASSWORD = \"dummy\"" >settings.py && write test_a.py <<-\EOF && commit_all &&
		import pytest, settings
		@pytest.mark.parametrize("text", [settings.PASSWORD, "plain"])
		def test_login(text): assert len(text) != 7
	EOF
	git tia install && swap settings.py dummy hunter2 && swap test_a.py plain swordfish && edit_add &&
	test_expect_code 1 git tia run --report ../report && grep -F "test_login[...]" ../report &&
	git tia run --shard 1/1 -- -k add && git commit -q -m part calc.py && publish &&
	lacks ../dump hunter2 swordfish && lacks ../report hunter2 swordfish && grep -a test_add ../dump
'

test_expect_success 'once it is committed, a reader needs no key for it' '
	swap settings.py hunter2 public && git tia run && commit_all && publish && grep -a swordfish ../dump &&
	(new_reader reader && selects)
'

test_expect_success 'a report does not quote such an edit' '
	printf "@pytest.fixture(autouse=True)\ndef zenith_login(): pass\n" >>test_a.py &&
	git tia run --list --report ../report 2>&1 | grep zenith_login && grep "test_a.py: changed" ../report && lacks ../report zenith
'

test_expect_success 'nor one that was run and then reverted' '
	new_project reverted && cat >>test_calc.py <<-\EOF && test_expect_code 1 git tia run &&
		import pytest
		@pytest.fixture(autouse=True)
		def zenith_login(): pass
		@pytest.mark.parametrize("n", [1])
		def test_acme(n): assert False
	EOF
	git checkout test_calc.py && git tia run --list --report ../report && lacks ../report zenith acme &&
	git tia run -- -k add && git tia run --report ../report && grep test_calc.py ../report && lacks ../report zenith acme
'

test_expect_success 'the patterns that find tests, unless the commit gives them' '
	new_repo patterns && echo acme_dir >>.gitignore && echo "def test_a(): pass" | write acme_dir/zenith_a.py &&
	echo "def test_b(): pass" | write checks/check_b.py && printf "[pytest]\npython_files = check_*.py\n" >pytest.ini &&
	commit_all && git tia record -- -o "testpaths=acme_dir checks" -o "python_files=zenith*.py check_*.py" &&
	publish && lacks ../dump acme zenith && grep -aF "check_*.py" ../dump && new_reader patterns-reader &&
	cp ../patterns/.git/tia/key .git/tia/ && echo "def test_c(): assert False" >checks/zenith_c.py &&
	test_expect_code 1 git tia run -- -o "testpaths=acme_dir checks" -o "python_files=zenith*.py check_*.py"
'

test_expect_success 'the modules of tests outside the repository' '
	new_project outside && echo "X = 1" | write ../elsewhere/acme_helper.py &&
	printf "import acme_helper\ndef test_hunter(): pass\n" >../elsewhere/test_zenith.py &&
	git tia record -- "$PWD/../elsewhere/test_zenith.py" && publish && lacks ../dump acme zenith hunter elsewhere &&
	git tia record -- . ../elsewhere && publish && lacks ../dump acme zenith hunter elsewhere &&
	git tia install && edit_add && commit_all && git tia run -- -k add && publish && lacks ../dump acme zenith hunter elsewhere
'

test_expect_success 'names that Python and pytest spell are not private for sharing a word' '
	new_project common && write test_a.py <<-\EOF && commit_all &&
		import multiprocessing, os
		def work(method):
		    with multiprocessing.get_context(method).Pool(1) as pool: pool.apply(os.getpid)
		def test_server(): work("fork" + "server")
		def test_fresh(): work("spawn")
		def test_folder(tmpdir): pass
		def test_evaluated(): eval("lambda: " + os.environ["PLACE"].split("/")[-1])
	EOF
	(
		export PLACE=/main/path/handle/factory/zenith && git tia record && publish &&
		lacks ../dump zenith && new_reader common-reader && cp ../common/.git/tia/key .git/tia/ &&
		edit_add && selects_names evaluated add
	)
'

test_done
