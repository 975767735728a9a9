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

test_done
