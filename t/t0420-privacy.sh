#!/bin/sh
test_description='what the commit does not show stays out of notes, exports and reports'
. ./test-lib.sh
# shellcheck source=lib-privacy.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

team='git -c tia.key=team-key'
OUTSIDE=$scratch/private-folder/vault.ini CARD_PIN=73915582 SHOP_MODE=test LC_TIME=C
export OUTSIDE CARD_PIN SHOP_MODE LC_TIME

add_private_files() {
	echo DB_PASSWORD=482913 >.env && echo 1 >data/hidden-name.private
}

test_expect_success 'a note has no private name, and no digest that can be guessed' '
	new_repo inputs && printf "%s\n" .env "*.private" >>.gitignore && echo 1 | write data/public.csv &&
	printf "env:\n  SHOP_MODE: test\n" >workflow.yml && echo outside | write "$OUTSIDE" &&
	write test_inputs.py <<-\EOF && add_private_files && commit_all &&
		import glob, os
		def test_variable(): os.environ["CARD_PIN"]
		def test_ignored(): open(".env").read()
		def test_listing(): [os.path.exists(name + ".meta") for name in glob.glob("data/*")]
		def test_outside(): open(os.environ["OUTSIDE"]).read()
		def test_absent_outside(): os.path.exists("/made-up/absent-" + "elsewhere")
		def test_named_by_value(): os.path.exists("card-" + os.environ["CARD_PIN"])
		def test_absent(): os.environ.get("NOT_SET"), os.path.exists("not-there.txt")
		def test_committed(): os.environ["SHOP_MODE"], open("data/public.csv").read()
		def test_locale(): os.environ["LC_TIME"]
	EOF
	$team tia record && publish && git tia export >>../dump &&
	lacks ../dump hidden-name .env private-folder vault.ini absent-elsewhere 73915582 "$scratch" &&
	lacks_digest_of ../dump variable 73915582 && lacks_digest_of ../dump file DB_PASSWORD=482913 &&
	lacks_digest_of ../dump file outside && has_digest_of ../dump variable test &&
	has_digest_of ../dump file 1 && selects
'

test_expect_success 'without the key those tests run, and the reason says how to share it' '
	new_reader reader && add_private_files &&
	selects_names variable ignored listing outside absent_outside named_by_value &&
	git tia explain test_variable | grep "withholds the variable CARD_PIN.*GIT_TIA_KEY"
'

test_expect_success 'with it, each is compared' '
	git config tia.key team-key && selects_names && git config --unset tia.key &&
	GIT_TIA_KEY="team-key
" && export GIT_TIA_KEY && selects_names &&
	(CARD_PIN=73915583 && selects_names variable named_by_value) &&
	touch card-73915582 && selects_names named_by_value && rm card-73915582 .env &&
	selects_names ignored && add_private_files && touch data/hidden-name.private.meta &&
	selects_names listing && rm data/*.meta && echo other >"$OUTSIDE" && selects_names outside
'

test_expect_success 'a reason does not give away what changed' '
	git tia install && echo 1 >data/second-name.private && git commit -q --allow-empty -m next &&
	git tia explain test_outside | grep -F "$OUTSIDE" && publish &&
	lacks ../dump private-folder second-name && unset GIT_TIA_KEY
'

test_expect_success 'a clone makes a key of its own, which only its user can read' '
	cd ../inputs && git tia record && ls -l .git/tia/key | grep "^-rw------- " && publish &&
	lacks ../dump "$(cat .git/tia/key)" && rm .git/tia/state.sqlite && selects
'

test_expect_success 'a key in .gittia is ignored' '
	git config -f .gittia tia.key committed && commit_all && git tia record 2>../err &&
	grep "tia.key in .gittia is ignored" ../err && publish && new_reader public && add_private_files &&
	git tia select --format list | grep test_variable
'

test_expect_success 'an outside path that a test reaches from the root differs in a clone elsewhere' '
	mkdir -p ../here/project ../there && new_repo here/project && echo 1 >../beside.txt &&
	echo "def test_beside(): assert open(\"../beside.txt\").read(1) == \"1\"" >test_a.py && commit_all &&
	$team tia record && publish && echo 2 >../../there/beside.txt && new_reader ../there/project &&
	test_expect_code 1 $team tia run
'

test_expect_success 'a search through the directories above needs no key, and is made again' '
	new_repo upward && write test_a.py <<-\EOF && commit_all && git tia record && publish &&
		import pathlib
		def test_search(): assert not any((up / "shop.rc").exists() for up in pathlib.Path.cwd().parents)
	EOF
	lacks ../dump "$scratch" && mkdir -p ../deep/er && new_reader deep/er/clone && selects &&
	touch ../../shop.rc && selects_names search
'

test_expect_success 'untracked files and their tests stay out' '
	new_project untracked && echo "ignored_*" >>.gitignore && commit_all && git tia install &&
	echo "def test_scratch_test(): pass" >test_scratch_file.py && touch stray-name.txt &&
	echo "def test_ignored_test(): pass" >ignored_file_test.py && git tia record &&
	echo "def test_never_committed(): pass" >>test_calc.py && git tia run && git checkout -q . &&
	git commit -q --allow-empty -m next && git tia run --shard 1/1 --report ../report && publish &&
	lacks ../dump scratch stray-name ignored_file ignored_test never_committed &&
	swap test_scratch_file.py pass "assert 0" && test_expect_code 1 git tia run --report ../report &&
	grep "1 failed" ../report && lacks ../report scratch
'

test_expect_success 'an ignored module is sealed, and with the key selects as precisely as any' '
	new_project module && echo local_conf.py >>.gitignore && write test_conf.py <<-\EOF &&
		import importlib
		conf = importlib.import_module("local" + "_conf")
		def test_pin(): assert conf.get()
		def test_other(): pass
	EOF
	printf "VAULT_CODE = 4711\ndef get(): return VAULT_CODE\n" >local_conf.py && commit_all &&
	$team tia record && publish && lacks ../dump local_conf VAULT_CODE &&
	lacks_digest_of ../dump file "$(cat local_conf.py)" && new_reader with-module &&
	cp ../module/local_conf.py . && git tia select 2>&1 | grep "all 4 tests.*GIT_TIA_KEY" &&
	git config tia.key team-key && selects_names &&
	swap local_conf.py "return " "return +" && selects_names pin &&
	rm local_conf.py && git tia select --format args >../out && lines_are ../out :all
'

test_expect_success 'names that come from a private file or from the list of variables stay out' '
	new_repo named && echo "*.secret" >>.gitignore && echo "code = \"hunter_two\"" >a.secret &&
	echo ACME_MERGER_TOKEN >b.secret && write test_a.py <<-\EOF && commit_all &&
		import os
		def test_executed(): exec(open("a.secret").read(), {})
		def test_named(): os.environ.get(open("b.secret").read().strip())
		def test_listed():
		    for name in os.environ:
		        if name.startswith("APP_"):
		            os.environ[name]
	EOF
	APP_CUSTOMER_ZENITH=1 git tia record && publish && lacks ../dump hunter_two ACME_MERGER ZENITH &&
	rm .git/tia/state.sqlite && (export APP_CUSTOMER_ZENITH=1 && selects_names) &&
	(export APP_CUSTOMER_ZENITH=1 ACME_MERGER_TOKEN=1 && selects_names named listed)
'

test_expect_success 'so do the fixtures of an ignored conftest.py, and a module that a variable names' '
	new_repo modules && echo conftest.py >>.gitignore && echo "X = 1" | write ../loose/acme_prod.py &&
	printf "import pytest\n@pytest.fixture(autouse=True)\ndef zenith_login(): pass\n" >conftest.py &&
	printf "import importlib, os\ndef test_a(): importlib.import_module(os.environ[\"SETTINGS\"])\n" >test_a.py &&
	commit_all && SETTINGS=acme_prod PYTHONPATH=$PWD/../loose git tia record && publish &&
	lacks ../dump zenith_login acme_prod
'

test_expect_success 'the value of an option is keyed, unless .gittia gives it' '
	new_project options && echo "def pytest_addoption(parser): parser.addoption(\"--pin\")" >conftest.py &&
	git config -f .gittia tia.command "pytest --pin=1" && commit_all && git tia record && publish &&
	(new_reader committed && selects) && git tia record -- --pin=73915582 && publish && new_reader typed &&
	git tia run --list -- --pin=73915582 2>&1 | grep "withholds pytest.s options"
'

# The object has a second place, 0. Whichever key comes later shares the start of the other.
has_encrypted_place() {
	perl -0777 -ne 'exit !/options\|(0.{1,12})?#tia/s' "$1"
}

test_expect_success 'a value that tests leave in a library is encrypted, and still compared' '
	new_repo left && write test_left.py <<-\EOF && commit_all &&
		import argparse, os
		options = argparse.Namespace(pin="")
		def test_leaves(): options.pin = os.environ["CARD_PIN"]
		def test_meets(): assert options.pin.isdigit()
	EOF
	$team tia record && publish && has_encrypted_place ../dump && new_reader left-reader &&
	swap test_left.py "PIN\"]" "PIN\"][:]" && $team tia run >../out 2>&1 && grep "1 passed, 1 deselected" ../out &&
	swap test_left.py "[:]" " + \"x\"" && test_expect_code 1 $team tia run
'

test_expect_success 'so is one from an ignored module' '
	cd ../left && echo local.py >>.gitignore && echo "PIN = str(4711)" >local.py &&
	swap test_left.py "os.environ[\"CARD_PIN\"]" "__import__(\"local\").PIN" && commit_all &&
	$team tia record && git cat-file blob "$(git notes --ref tia/default list HEAD)" >../note &&
	has_encrypted_place ../note
'

test_expect_success 'ids with private text stay out' '
	new_repo ids && echo "*.secret" >>.gitignore && echo "TOKEN=é\$k!p" >keys.secret && touch client-name.secret &&
	write settings.py <<-\EOF && write test_ids.py <<-\EOF && write test_direct.py <<-\EOF &&
		import glob, os, urllib.parse
		URL = os.environ["DATABASE_URL"]
		PASSWORD = urllib.parse.urlparse(URL).password
		TOKEN = open("keys.secret", encoding="utf-8").read().strip().partition("=")[2]
		FILES = sorted(glob.glob("c*.secret"))
	EOF
		import os, pytest, settings
		@pytest.mark.parametrize("text", [settings.URL, settings.PASSWORD, settings.TOKEN, *settings.FILES, __file__])
		def test_private(text): assert os.path.exists("settings.py")
		@pytest.mark.parametrize("text", ["/usr/bin/literal", *range(20, 22)])
		def test_public(text): pass
		def test_edited(): pass
	EOF
		import os, pytest
		@pytest.mark.parametrize("text", [os.environ["CARD_PIN"][::-1]])
		def test_reworked(text): pass
		globals()["test_card_" + os.environ["CARD_PIN"]] = lambda: None
	EOF
	DATABASE_URL=postgres://app:MadeUpPw99@db.invalid/x && export DATABASE_URL && commit_all &&
	$team tia record && $team tia record --shard 1/1 && publish &&
	lacks ../dump MadeUpPw99 db.invalid "\$k!p" client-name "$scratch" 28551937 73915582 &&
	grep -aF /usr/bin/literal ../dump && selects
'

test_expect_success 'the clone that recorded them knows them in its note too' '
	$team tia select --map HEAD --all --format list | grep MadeUpPw99
'

test_expect_success 'a reader with the key skips such tests, even in a file that is collected' '
	new_reader id-reader && cp ../ids/*.secret . && swap test_ids.py "edited(): pass" "edited(): 1" &&
	$team tia run -- -v test_ids.py >../out && grep -c PASSED ../out >../count && lines_are ../count 2 &&
	grep "test_private.*id-reader" ../out && git checkout -q . && rm -r .git/tia
'

test_expect_success 'one without it is told of their function, and runs them' '
	git tia select --format list >../out && lacks ../out "#tia" && xargs pytest <../out &&
	git tia run -- -v >../out && grep "MadeUpPw99. PASSED" ../out && selects
'

test_expect_success 'reports do not have them' '
	swap test_ids.py "assert os" "assert not os" && echo more >>keys.secret &&
	test_expect_code 1 env GITHUB_STEP_SUMMARY=../summary git tia run --report ../report &&
	test_cmp ../report ../summary && grep -F "test_ids.py::test_private[...]" ../report &&
	lacks ../report MadeUpPw99 keys.secret client-name "$scratch"
'

test_done
