#!/bin/sh
test_description='what imports have built, and the names in it, give no secret away'
. ./test-lib.sh
# shellcheck source=lib-privacy.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

team='git -c tia.key=team-key'

# new_shop NAME EXPRESSION: its settings have a PIN.
new_shop() {
	new_repo "$1" && printf "%s\n" .env local_conf.py >>.gitignore &&
		printf "import os\nLIMIT = 10\nPIN = %s\n" "$2" >settings.py &&
		write test_shop.py <<-\EOF
			import settings
			def test_limit(): assert settings.LIMIT
			def test_pin(): assert settings.PIN
			def test_other(): pass
		EOF
}

# publish_all: the notes and an export go to ../dump, inflated.
publish_all() {
	publish && git tia export >>../dump && inflate ../dump
}

# confirms NOTE GUESS: the note has the digest of the slot PIN that another note, of a guess, has.
confirms() {
	python3 -c '
import re, sys
note, guess = (open(path, "rb").read() for path in sys.argv[1:])
digest = re.search(rb"Msettings\.py.*?\xa3PIN\xc4\x06(.{6})", guess, re.S)
sys.exit(digest[1] not in note if digest else 2)' "$@"
}

runs_all_for_want_of_key() {
	selects_names limit pin other && git tia explain test_other | grep GIT_TIA_KEY
}

test_expect_success 'with nothing private, a clone needs no key to judge a constant' '
	new_shop public "\"73915582\"" && commit_all && git tia record && publish_all && cp ../dump ../guess &&
	new_reader public-reader && swap settings.py 10 11 && selects_names limit &&
	git checkout -q . && git tia record && git tia export >../again && inflate ../again &&
	confirms ../again ../guess
'

test_expect_success 'a PIN that an import reads from a variable cannot be confirmed' '
	new_shop variable "os.environ[\"CARD_PIN\"]" && commit_all && CARD_PIN=73915582 && export CARD_PIN &&
	$team tia record && publish_all && lacks ../dump 73915582 &&
	test_expect_code 1 confirms ../dump ../guess
'

test_expect_success 'without the key all tests run, and with it no more than at home' '
	new_reader variable-reader && swap settings.py 10 11 &&
	runs_all_for_want_of_key &&
	git config tia.key team-key && selects_names limit &&
	git checkout -q . && (CARD_PIN=73915583 && selects_names pin)
'

test_expect_success 'nor can one from a .env' '
	new_shop dotenv "open(\".env\").read().strip()[4:]" && echo PIN=73915582 >.env && commit_all &&
	$team tia record && publish_all && lacks ../dump 73915582 && test_expect_code 1 confirms ../dump ../guess &&
	new_reader dotenv-reader && cp ../dotenv/.env . && swap settings.py 10 11 &&
	runs_all_for_want_of_key && git config tia.key team-key && selects_names limit
'

test_expect_success 'the state that has not changed keeps its bytes' '
	cd ../dotenv && $team tia export >../first && swap settings.py 10 11 && commit_all && $team tia run &&
	$team tia export >../second && python3 -c "
import sys
first, second = (open(path, \"rb\").read() for path in sys.argv[1:])
pieces = [second[at:at + 32] for at in range(0, len(second), 32)]
sys.exit(sum(piece in first for piece in pieces) < 0.8 * len(pieces))" ../first ../second
'

test_expect_success 'nor one from an ignored module, or from an edit that is left out of the commit' '
	new_shop ignored "__import__(\"local_conf\").CODE" && echo "CODE = \"73915582\"" >local_conf.py &&
	commit_all && git tia record && publish_all && test_expect_code 1 confirms ../dump ../guess &&
	new_shop edited "\"0\"" && commit_all && git tia install && git tia record &&
	swap settings.py "\"0\"" "\"73915582\"" && printf "class Zenith: x = 1\nACME = 1\n" >>settings.py &&
	swap test_shop.py "other(): pass" "other(): settings.Zenith().x, settings.ACME" && git tia run &&
	git commit -q --allow-empty -m next && publish_all && lacks ../dump Zenith ACME &&
	test_expect_code 1 confirms ../dump ../guess
'

test_expect_success 'once the edit is committed, its names cost a reader nothing' '
	commit_all && git tia run && publish_all && grep -aq Zenith ../dump && new_reader edited-reader &&
	swap settings.py 10 11 && selects_names limit
'

test_expect_success 'nor one that a library reads when a test imports it' '
	new_shop late 1 && printf "import os\nPIN = os.environ[\"CARD_PIN\"]\n" | write ../site/vault.py &&
	printf "Name: vault\nVersion: 1\n" | write ../site/vault-1.dist-info/METADATA &&
	echo vault.py,, >../site/vault-1.dist-info/RECORD && echo "def test_late(): import vault" >>test_shop.py &&
	commit_all && PYTHONPATH=$PWD/../site git tia record && publish_all && lacks ../dump Lvault
'

test_expect_success 'names from a variable stay out, and with the key select as others do' '
	new_repo computed && write shop.py <<-\EOF && write test_shop.py <<-\EOF && commit_all &&
		import os
		class Cart: pass
		KINDS = [type(os.environ["KIND"], (), {"size": 10})]
		globals()["rate_" + os.environ["REGION"]] = 20
	EOF
		import os, shop
		def test_method(): assert not hasattr(shop.Cart(), os.environ["ACTION"])
		def test_class(): assert shop.KINDS[0].size
		def test_global(): assert getattr(shop, "rate_" + os.environ["REGION"])
		def test_other(): pass
	EOF
	KIND=Zenith REGION=atlantis ACTION=hunter2 && export KIND REGION ACTION &&
	$team tia record && publish_all && lacks ../dump Zenith atlantis hunter2 &&
	new_reader computed-reader && git config tia.key team-key && selects_names &&
	swap shop.py 10 11 && selects_names class && git checkout -q . &&
	swap shop.py 20 21 && selects_names global && git checkout -q . &&
	swap shop.py "Cart: pass" "Cart: hunter2 = 1" && selects_names method && git checkout -q .
'

test_expect_success 'they reach no report, and no reason in a note' '
	git tia install && swap shop.py 10 11 && swap shop.py 20 21 && commit_all &&
	git tia explain test_global | grep rate_atlantis && git tia run --report ../report -- -k "not class" &&
	grep shop.py ../report && lacks ../report Zenith atlantis && swap shop.py 11 12 && commit_all &&
	git tia run --list --report ../report && lacks ../report Zenith atlantis &&
	git tia run -- -k other && publish_all && lacks ../dump Zenith atlantis hunter2
'

test_expect_success 'a reader without the key skips no test for a name that it cannot read' '
	new_repo keyless && echo "class Cart: pass" >shop.py && write test_shop.py <<-\EOF && commit_all &&
		import os, shop
		def test_method(): assert not hasattr(shop.Cart(), os.environ["ACTION"])
		def test_other(): pass
	EOF
	git tia record && publish_all && lacks ../dump hunter2 && new_reader keyless-reader &&
	git config tia.environment warn && printf "class Cart:\n    def hunter2(self): pass\n" >shop.py &&
	selects_names method
'

test_expect_success 'a module that a variable names, and its classes' '
	new_repo loose && echo "class Hunter: size = 1" | write ../modules/acme_prod.py && write test_a.py <<-\EOF &&
		import importlib, os
		def test_a(): assert importlib.import_module(os.environ["SETTINGS"]).__dict__["Hun" + "ter"].size
	EOF
	commit_all && SETTINGS=acme_prod PYTHONPATH=$PWD/../modules git tia record && publish_all &&
	lacks ../dump acme_prod Hunter
'

test_expect_success 'the classes and globals of an ignored module' '
	new_shop classes "__import__(\"local\" + \"_conf\")" && write local_conf.py <<-\EOF &&
		class Hunter: size = 10
		ACME = 20
	EOF
	cat >>test_shop.py <<-\EOF && commit_all && $team tia record && publish_all &&
		def test_class(): assert getattr(settings.PIN, "Hun" + "ter").size
		def test_global(): assert getattr(settings.PIN, "AC" + "ME")
	EOF
	lacks ../dump local_conf Hunter ACME && new_reader classes-reader && git config tia.key team-key &&
	cp ../classes/local_conf.py . && selects_names && swap local_conf.py 10 11 &&
	git tia select --format list >../out && grep test_class ../out && lacks ../out test_other &&
	cp ../classes/local_conf.py . && swap local_conf.py 20 21 && git tia select --format list | grep test_global
'

test_expect_success 'ordinary names are not private for sharing a word with a path' '
	new_shop ordinary 1 && write ../site/engine/session.py <<-\EOF && touch ../site/engine/__init__.py &&
		class Handle:
		    def start(self, shop): return getattr(shop, "main_factory", None)
	EOF
	printf "Name: engine\nVersion: 1\n" | write ../site/engine-1.dist-info/METADATA &&
	printf "engine/%s.py,,\n" __init__ session >../site/engine-1.dist-info/RECORD &&
	cat >>test_shop.py <<-\EOF && commit_all &&
		import os
		class Main: pass
		def test_place(): os.environ["PLACE"]
		def test_library():
		    from engine import session
		    getattr(session, "Han" + "dle")().start(Main())
	EOF
	(
		export PYTHONPATH="$PWD/../site" PLACE=/main/engine/session/handle/factory &&
		git tia record && publish_all && grep -aq engine.session.Handle ../dump && grep -aq main_factory ../dump &&
		new_reader ordinary-reader && swap settings.py 10 11 && selects_names limit place
	)
'

test_done
