#!/bin/sh

test_description='what new code does at import: foreseen by select, and confirmed by run'

. ./test-lib.sh

test_expect_success 'set up ways to fill a registry, none of which is used yet' '
	new_repo effects &&
	echo "NAMES = []" >registry.py &&
	write bases.py <<-\EOF &&
		from registry import NAMES
		class Store:
		    def keep(self): NAMES.append("kept")
		class Made:
		    def __init__(self): NAMES.append("made")
		class Base:
		    def on(self): NAMES.append("on")
		    @classmethod
		    def enable(cls): NAMES.append("enabled")
		    def __call__(self): NAMES.append("called")
		    @property
		    def hidden(self): return NAMES.append("hidden")
	EOF
	write ways.py <<-\EOF &&
		import bases, registry
		class Thing(bases.Made): pass
		class Router(bases.Base):
		    def __init__(self): self.store = bases.Store()
		    def offer(self): self.store.keep()
		def make_router(): return Router()
		def make_adder():
		    def add(): registry.NAMES.append("added")
		    return add
		router = Router()
		produced = make_router()
		add = make_adder()
		on = router.on
	EOF
	echo "import ways" >start.py && echo "import start" >conftest.py &&
	write test_app.py <<-\EOF &&
		import registry
		def test_empty(): assert not registry.NAMES
		def test_spared(): pass
	EOF
	commit_all && git tia record -- -q
'

for call in 'Thing()' 'Router.enable()' 'Router()()' 'router()' 'router.on()' 'router.offer()' \
	'produced.on()' 'add()' 'on()'; do
	test_expect_success "select foresees what $call does" '
		git reset -q --hard && echo "ways.$call" >>start.py && selects test_app.py::test_empty
	'
done

test_expect_success 'a run that was foreseen starts pytest once' '
	test_expect_code 1 git tia run -- -q >../out 2>../err &&
	grep "1 failed, 1 deselected" ../out && ! grep "running again" ../err
'

# hide_effect: a fresh map, and then an edit whose effect no text shows.
hide_effect() {
	git reset -q --hard main && git tia record -- -q && git checkout -q --detach &&
		echo 'value = ways.router.hidden' >>start.py
}

test_expect_success 'run notices an effect that was not foreseen, and reports the larger plan' '
	hide_effect && git tia select >../out && grep "^selected 0 of 2" ../out &&
	test_expect_code 1 git tia run --report ../report -- -q >../out 2>../err &&
	grep "running again" ../err && grep "1 failed, 1 deselected" ../out &&
	grep "1 of 2 tests" ../report && grep "start.py: changed" ../report && ! grep value ../report
'

test_expect_success 'the report names that effect once the commit shows it' '
	hide_effect && echo "other = 1" >>start.py && commit_all shown &&
	test_expect_code 1 git tia run --report ../report -- -q &&
	grep "value has a new effect at import" ../report
'

test_expect_success 'it does so after post-commit has carried the map forward' '
	git tia install && hide_effect && commit_all carried &&
	git init -q --bare ../remote.git &&
	test_must_fail git push ../remote.git HEAD:refs/heads/main 2>../err && grep test_empty ../err
'

test_expect_success 'a test that a filter kept out of the second run stays pending in the note' '
	hide_effect && commit_all filtered && git tia run -- -k spared &&
	git tia select --map HEAD --format list >../out && lines_are ../out test_app.py::test_empty
'

test_expect_success 'an effect that is known costs no second run' '
	swap test_app.py "not registry.NAMES" registry.NAMES && git tia run -- -q &&
	echo "more = 1" >>start.py &&
	git tia run -- -q 2>../err && ! grep "running again" ../err && selects
'

test_done
