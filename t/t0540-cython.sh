#!/bin/sh
test_description='selection inside Cython extensions'
. ./test-lib.sh

# The Python that has Cython also has to have pytest and setuptools.
python=$(dirname "$(realpath "$(command -v cythonize || echo .)")")/python
if ! "$python" -c 'import sys, Cython, pytest; assert sys.version_info >= (3, 13)' 2>/dev/null; then
	skip_all='needs cythonize from a Python 3.13 or later'
	test_done
fi

build() {
	CC=cc CFLAGS=-O0 "$python" -m Cython.Build.Cythonize -q -i "$@" pkg/fast.pyx >../build.log 2>&1
}

# selects FILE OLD NEW [TEST...]: the edit selects exactly these, and is then undone.
selects() {
	file=$1
	cp -p "$file" ../saved && swap "$file" "$2" "$3" && shift 3 &&
		git tia select --format args >../all && cp -p ../saved "$file" &&
		sed 's/.*:://' ../all >../out && lines_are ../out "$@"
}

test_expect_success 'set up' '
	new_repo project && printf "%s\n" build "*.so" pkg/fast.c >>.gitignore &&
	git config tia.command "$python -m pytest" && write pkg/__init__.py </dev/null &&
	write pkg/fast.pyx <<-\EOF &&
		# cython: boundscheck=True
		cimport cython
		from pkg.inline cimport twice
		include "text.pxi"

		cdef extern from "native.h":
		    int native(int)

		LIMIT = 3
		cdef int step = 10

		cdef int quiet(int x) noexcept nogil:
		    return x + 100

		def add(a, b):
		    return a + b

		def shift(x):
		    return quiet(x)

		def double(x):
		    return twice(x)

		def walk(x):
		    return native(x) + step

		cdef class Box:
		    cdef public int size

		    def grow(self):
		        self.size += 1

		    @property
		    def area(self):
		        return self.size ** 2

		@cython.final
		cdef class Fixed:
		    cpdef int unseen(self) noexcept nogil:
		        return 77
	EOF
	printf "cdef inline int twice(int x):\n    return 2 * x\n" >pkg/inline.pxd &&
	printf "def shout(text):\n    return text.upper()\n" >pkg/text.pxi &&
	echo "static int native(int x) { return x; }" >pkg/native.h &&
	write test_fast.py <<-\EOF &&
		from pkg import fast
		from pkg.fast import LIMIT, add

		def test_add(): assert add(1, 2) == 3
		def test_shift(): assert fast.shift(1) == 101
		def test_double(): assert fast.double(2) == 4
		def test_walk(): assert fast.walk(1) == 11
		def test_shout(): assert fast.shout("a") == "A"
		def test_limit(): assert LIMIT == 3
		def test_absent(): assert not hasattr(fast, "later")
		def test_grow(): fast.Box().grow()
		def test_area(): assert fast.Box().area == 0
	EOF
	commit_all && build -X profile=True && git tia record -- -q
'

test_expect_success 'a function or a method selects the tests that ran it' '
	selects pkg/fast.pyx "a + b" "a - b" test_add &&
	selects pkg/fast.pyx "size ** 2" "size ** 3" test_area &&
	selects pkg/text.pxi upper lower test_shout
'

test_expect_success 'one that reports nothing selects the tests that ran a caller' '
	selects pkg/fast.pyx "x + 100" "x + 200" test_shift &&
	selects pkg/inline.pxd "2 * x" "3 * x" test_double
'

test_expect_success 'a top-level name selects its users, in Cython and in Python' '
	selects pkg/fast.pyx "step = 10" "step = 11" test_walk &&
	selects pkg/fast.pyx "LIMIT = 3" "LIMIT = 4" test_limit &&
	selects pkg/fast.pyx "public int" "public long" test_grow test_area &&
	selects pkg/fast.pyx "LIMIT = 3" "LIMIT = 3
later = 1" test_absent
'

test_expect_success 'a comment selects nothing' '
	selects pkg/fast.pyx "a + b" "a+b  # the sum"
'

test_expect_success 'a directive, C, or code whose use cannot be seen selects everything' '
	selects pkg/fast.pyx boundscheck=True boundscheck=False :all &&
	selects pkg/native.h "return x" "return -x" :all &&
	selects pkg/fast.pyx "return 77" "return 78" :all &&
	selects pkg/fast.pyx "LIMIT = 3" "LIMIT = 3
print(LIMIT)" :all
'

test_expect_success 'the inferred plan follows cimport and include' '
	echo "def test_other(): pass" >test_other.py && git add test_other.py && git commit -qm other &&
	cp -p pkg/inline.pxd ../saved && echo "# edit" >>pkg/inline.pxd &&
	git tia select --static --format args >../out && cp -p ../saved pkg/inline.pxd &&
	lines_are ../out test_fast.py && git reset -q --hard HEAD~
'

test_expect_success 'after a rebuild, only the affected test runs, and fails' '
	swap pkg/fast.pyx "x + 100" "x + 200" && build -X profile=True &&
	test_expect_code 1 git tia run -- -q >../out && grep "^1 failed, 8 deselected" ../out
'

test_expect_success 'a pass with a stale build does not vouch for the next build' '
	swap pkg/fast.pyx "a + b" "a - b" &&
	git tia run -- -q -k test_add 2>../err && grep "is older than pkg/fast.pyx" ../err &&
	build -X profile=True &&
	test_expect_code 1 git tia run -- -q >../out && grep "^2 failed, 7 passed" ../out
'

test_expect_success 'without a profiling build, any change selects everything' '
	git checkout pkg/fast.pyx && build && git tia record -- -q &&
	selects pkg/fast.pyx "a + b" "a - b" :all
'

test_done
