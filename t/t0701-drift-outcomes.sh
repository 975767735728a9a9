#!/bin/sh

test_description='what drift check compares, and what it sees through'

. ./test-lib.sh
# shellcheck source=t/lib-drift.sh
. "$TIA_SOURCE_DIR/t/lib-drift.sh"

python3 -c 'import numpy' 2>/dev/null && test_set_prereq NUMPY
python3 -c 'import xdist' 2>/dev/null && test_set_prereq XDIST

test_expect_success 'recording changes no outcome: no wrapper, no __getstate__, no consumed input' '
	new_repo kinds &&
	write kinds.py <<-EOF &&
		import functools, os, random, time, warnings

		MISSING = object()
		_table = {}

		class Node:
		    __slots__ = "parent", "children", "name"
		    def __init__(self, name, parent=None):
		        self.name, self.parent, self.children = name, parent, set()
		    def __getstate__(self): raise SystemExit("pickled")
		    def add(self, name):
		        self.children.add(Node(name + "", self))
		    @property
		    def title(self): return self.name.title()

		def twice(function):
		    @functools.wraps(function)
		    def wrapper(*args): return function(*args) * 2
		    return wrapper

		@twice
		def decorated(x): return x
		def pop(items): return items.pop()
		def push(items): items.append("pushed")
		def count(n): yield from range(n)
		def total(numbers): return sum(numbers)
		async def later(x): return x + 10
		async def stream(x): yield x + 20
		def fail(x): raise ValueError("bad")
		def warn(): warnings.warn("old", stacklevel=2)
		def greet(name): print("hello", name)
		def is_missing(x): return "yes" if x is MISSING else "no"
		def apply(callback): return callback(3)
		def unordered(): return {"a": 1, "b": 2}, set([0, 8]), repr(object()), __file__
		def third(x): return x / 3
		def clock(): return time.time_ns()
		def coin(n): return random.random() < 0.5
		def _load(): return {"a": "first", "b": "second"}
		def lookup(key):
		    if not _table:
		        _table.update(_load())
		    return _table[key]
	EOF
	write test_kinds.py <<-EOF &&
		import asyncio, pytest
		from kinds import *

		def test_node():
		    node = Node("root")
		    for name in "abc": node.add(name)
		    assert node.title

		def test_values():
		    decorated(1), pop([1, 2]), push([]), greet("you"), unordered(), third(1.0)
		    is_missing(MISSING), apply(lambda x: x * 5), clock(), lookup("a"), lookup("b")
		    for n in range(20): coin(n)
		    assert total(count(4)) == 6

		def test_async():
		    async def main(): return await later(1), [x async for x in stream(1)]
		    asyncio.run(main())

		def test_trouble():
		    with pytest.raises(ValueError): fail(1)
		    with pytest.warns(UserWarning) as caught: warn()
		    assert caught[0].filename == __file__
	EOF
	commit_all && record_calls && says "4 passed"
'

test_expect_success 'order, addresses, cycles and paths are no drift; chance is quarantined' '
	test_when_finished "git checkout -q ." &&
	swap kinds.py "{\"a\": 1, \"b\": 2}, set([0, 8])" "{\"b\": 2, \"a\": 1}, set([8, 0])" &&
	swap kinds.py "yield from range(n)" "return iter(range(n))" &&
	swap kinds.py "__slots__ = " "FIELDS = " &&
	check 0 --all --json &&
	holds "{q[\"function\"] for q in quarantined} == {\"clock\", \"coin\"}" &&
	holds "inputs[\"quarantined\"] > 1 and not inputs[\"not_compared\"]"
'

test_expect_success 'each kind of outcome is compared' '
	test_when_finished "git checkout -q ." &&
	swap kinds.py "name + \"\"" "name + \"!\"" &&
	swap kinds.py "name.title()" "name.upper()" &&
	swap kinds.py "* 2" "* 3" &&
	swap kinds.py "items.pop()" "items[-1]" &&
	swap kinds.py "pushed" "shoved" &&
	swap kinds.py "range(n)" "range(1, n)" &&
	swap kinds.py "x + 10" "x + 11" &&
	swap kinds.py "x + 20" "x + 21" &&
	swap kinds.py "ValueError" "KeyError" &&
	swap kinds.py "old" "older" &&
	swap kinds.py "hello" "hi" &&
	swap kinds.py "yes" "aye" &&
	swap kinds.py "callback(3)" "callback(4)" &&
	swap kinds.py "sum(numbers)" "sum(numbers, 0)" &&
	check 1 &&
	says "name='\''a!'\''" &&
	says "after:  returns '\''ROOT'\''" &&
	says "after:  decorated, result: returns 3" &&
	says "input:  (items=[1, 2])" &&
	says "before: items afterwards: [1]" &&
	says "after:  items afterwards: ['\''shoved'\'']" &&
	says "after:  yields [1, 2, 3]" &&
	says "after:  returns 12" &&
	says "after:  yields [22]" &&
	says "after:  raises KeyError('\''bad'\'')" &&
	says "older" &&
	says "after:  output: b'\''hi you" &&
	says "aye" &&
	says "after:  returns 20" &&
	says "total (no recorded input)"
'

test_expect_success 'chance is drift where the older version had none' '
	test_when_finished "git checkout -q ." &&
	swap kinds.py "x / 3" "random.random()" &&
	check 1 && says "third: 1 of 1 input differs"
'

test_expect_success 'a change reaches the calls that only find its result in a cache' '
	test_when_finished "git checkout -q ." &&
	swap kinds.py second other &&
	check 1 --json && holds "set(differing) == {\"_load\", \"lookup\"}"
'

test_expect_success 'floats are exact unless they are given a tolerance' '
	test_when_finished "git checkout -q ." &&
	swap kinds.py "x / 3" "x / 3 + 1e-12" &&
	check 1 &&
	check 0 --tolerance 1e-9 &&
	check 0 --abs-tolerance 1e-9 &&
	check 1 --tolerance 1e-15 &&
	git config tia.drift.absTolerance 1e-9 &&
	check 0
'

test_expect_success XDIST 'the workers of xdist add up to one recording' '
	(load_plugins && record_calls && grep ^recorded ../out >../alone && record_calls -- -n 2) &&
	grep ^recorded ../out | diff ../alone -
'

test_expect_success NUMPY 'a tolerance applies to numpy arrays' '
	new_repo arrays &&
	echo "def scale(a): return a / 3" >arrays.py &&
	printf "import arrays, numpy\ndef test(): arrays.scale(numpy.ones((40, 40)))\n" >test_a.py &&
	commit_all && record_calls &&
	swap arrays.py "a / 3" "a / 3 + 1e-12" &&
	check 1 &&
	check 0 --tolerance 1e-9 &&
	swap arrays.py 1e-12 1e-6 &&
	check 1 --tolerance 1e-9
'

test_done
