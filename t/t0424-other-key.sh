#!/bin/sh
test_description='a clone without the key goes by its own passes, and never by what a note withholds'
. ./test-lib.sh
# shellcheck source=lib-privacy.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

APP_ZENITH=1
export APP_ZENITH

selects_all() {
	git tia select --format args >../out && lines_are ../out :all
}

# commit_note TEXT: a commit that no test can notice.
commit_note() {
	echo "$1" >"$1.md" && commit_all "$1"
}

# catch_up NAME: takes a new commit and its note from that repository.
catch_up() {
	(cd "../$1" && commit_note theirs && git tia run && publish) &&
		git pull -q --no-rebase --no-edit && git tia fetch "../$1.git"
}

test_expect_success 'a variable with a private name is unknown, until the clone has run the tests itself' '
	new_project session && write conftest.py <<-\EOF && commit_all && git tia record && publish &&
		import os
		def pytest_sessionstart(): [os.environ[name] for name in os.environ if name.startswith("APP_")]
	EOF
	new_reader reader && git tia install && commit_note one && selects_all &&
	git tia status | grep "all 2 tests.*withholds" && git tia run && selects &&
	commit_note two && selects && (APP_ZENITH=2 && selects_all) &&
	edit_add && commit_all && selects_names add && git tia run
'

test_expect_success 'post-commit carries those passes on, though a withheld note is nearer' '
	git reset -q --hard origin/main && (cd ../session && edit_add && commit_all) && git tia run &&
	(cd ../session && commit_note first && commit_note second) && catch_up session &&
	for name in three four five six; do commit_note $name || return 1; done && selects_names add
'

test_expect_success 'a private name stays out of the note when all tests run again' '
	cd ../session && APP_ZENITH=2 git tia run && publish && lacks ../dump ZENITH
'

test_expect_success 'its own passes also come before a note that withholds what an import has read' '
	new_project import && echo .env >>.gitignore && echo PIN=1 >.env &&
	printf "SETTINGS = open(\".env\").read()\ndef test_pin(): assert SETTINGS\n" >test_pin.py &&
	commit_all && git tia record && publish &&
	new_reader importer && cp ../import/.env . && selects_all && git tia run &&
	catch_up import && selects && echo PIN=2 >.env && selects_names pin
'

test_done
