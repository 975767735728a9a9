#!/bin/sh

test_description='what new code does at import: measured by a survey'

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
	'produced.on()' 'add()' 'on()' 'router.hidden'; do
	test_expect_success "select sees what $call does" '
		git reset -q --hard && echo "ways.$call" >>start.py && selects test_app.py::test_empty
	'
done

# hide_effect: a fresh map, and then an edit whose effect no text shows.
hide_effect() {
	git reset -q --hard main && git tia record -- -q && git checkout -q --detach &&
		echo 'value = ways.router.hidden' >>start.py
}

test_expect_success 'the report names what differs' '
	hide_effect && commit_all shown &&
	test_expect_code 1 git tia run --report ../report -- -q >../out &&
	grep "1 failed, 1 deselected" ../out &&
	grep "1 of 2 tests" ../report && grep "registry.py: NAMES differs" ../report
'

test_expect_success 'the effect is found after post-commit has carried the map forward' '
	git tia install && hide_effect && commit_all carried &&
	git init -q --bare ../remote.git &&
	test_must_fail git push ../remote.git HEAD:refs/heads/main 2>../err && grep test_empty ../err
'

test_expect_success 'a test that a filter kept out of the run stays pending in the note' '
	hide_effect && commit_all filtered && git tia run -- -k spared &&
	git tia select --map HEAD --format list >../out && lines_are ../out test_app.py::test_empty
'

test_expect_success 'an effect that is known selects nothing' '
	swap test_app.py "not registry.NAMES" registry.NAMES && git tia run -- -q &&
	echo "more = 1" >>start.py && selects
'

# starts COUNT: so often has pytest been started since the last call.
starts() {
	test "$(wc -l <../starts)" = "$1" && : >../starts
}

test_expect_success 'set up a project that counts the starts of pytest' '
	new_project counted && printf "#!/bin/sh\necho >>../starts\nexec pytest \"\$@\"\n" >launch &&
	chmod +x launch && git config tia.command ./launch &&
	echo "ZERO = 0" >>calc.py && swap calc.py "a + b" "a + b + ZERO" && commit_all &&
	git tia record -- -q && starts 1
'

test_expect_success 'an edit to a function that no import runs takes no survey' '
	swap calc.py "a * b" "b * a" && selects test_calc.py::test_mul && starts 0
'

test_expect_success 'an edit to a constant takes one, which later commands reuse' '
	git reset -q --hard && swap calc.py "ZERO = 0" "ZERO = 1" &&
	selects test_calc.py::test_add && starts 1 && selects test_calc.py::test_add && starts 0
'

test_expect_success 'another spelling of the same value selects nothing' '
	swap calc.py "ZERO = 1" "ZERO = 1 - 1" && selects && starts 1
'

test_expect_success 'the post-commit hook takes none' '
	git tia install && swap calc.py "1 - 1" 2 && commit_all two && starts 0 &&
	selects test_calc.py::test_add
'

test_expect_success 'a slot that is volatile takes a second survey, once' '
	git tia uninstall && swap calc.py "ZERO = 2" "ZERO = 0" && write clock.py <<-\EOF &&
		import multiprocessing, time
		START = time.time()
	EOF
	printf "import clock\ndef test_start(): assert clock.START\n" >test_clock.py && commit_all &&
	git tia record -- -q && : >../starts &&
	swap calc.py "ZERO = 0" "ZERO = 1 - 1" && selects && starts 2 && git tia run -- -q &&
	swap calc.py "1 - 1" "3 - 3" && selects && starts 1
'

test_expect_success 'it has changed if what builds it has' '
	git tia run -- -q && swap clock.py "time.time()" "time.monotonic()" &&
	selects test_clock.py::test_start
'

test_expect_success 'explain shows the way to what differs in a slot' '
	new_repo ways && write fields.py <<-\EOF &&
		class Field:
		    messages = {"null": "no", "required": ["is", "needed"]}
	EOF
	printf "import fields\ndef test_it(): assert fields.Field.messages\n" >test_it.py &&
	commit_all && git tia record -- -q && swap fields.py needed wanted &&
	git tia explain test_it >../out && grep "Field.messages\[.required.\]\[1\] differs" ../out
'

test_expect_success 'a file that cannot be collected is no obstacle to runs that leave it out' '
	new_project partial && echo "import absent" | write other/test_other.py &&
	echo "ZERO = 0" >>calc.py && swap calc.py "a + b" "a + b + ZERO" && commit_all &&
	git tia record -- -q --ignore other && swap calc.py "ZERO = 0" "ZERO = 1" &&
	git tia run --list -- --ignore other >../out && lines_are ../out test_calc.py::test_add &&
	swap calc.py "ZERO = 1" "ZERO = 0 * 1" && test_expect_code 2 git tia run -- -q &&
	git tia record -- -q --ignore other && swap calc.py "ZERO = 0 * 1" "ZERO = 1 / 0" &&
	test_expect_code 2 git tia run -- -q --ignore other
'

test_expect_success 'with xdist in the settings, a recording has a survey of its own' '
	new_project parallel && printf "[pytest]\naddopts = -p xdist.plugin -n 2\n" >pytest.ini &&
	echo "ZERO = 0" >>calc.py && swap calc.py "a + b" "a + b + ZERO" && commit_all &&
	git tia record -- -q >../out && test "$(grep -c passed ../out)" = 1 &&
	swap calc.py "ZERO = 0" "ZERO = 1" && selects test_calc.py::test_add
'

test_expect_success 'a command that starts pytest twice has no state to compare' '
	rm pytest.ini && printf "#!/bin/sh\npytest \"\$@\" && pytest \"\$@\"\n" >launch &&
	chmod +x launch && git config tia.command ./launch && swap calc.py "ZERO = 1" "ZERO = 0" &&
	commit_all && git tia record -- -q && swap calc.py "ZERO = 0" "ZERO = 1" &&
	selects test_calc.py::test_add test_calc.py::test_mul
'

test_done
