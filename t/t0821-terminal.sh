#!/bin/sh

test_description='colour, progress and the version'

. ./test-lib.sh

unset NO_COLOR
TERM=xterm
export TERM
escape=$(printf '\033')

# at_terminal COMMAND...: its output goes to ../seen, by way of a terminal.
at_terminal() {
	python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$@" >../seen </dev/null
}

is_plain() {
	grep "$1" ../seen && ! grep "$escape" ../seen
}

test_expect_success '--version works outside a repository' '
	git tia --version >out && grep -x "git tia [0-9]*\.[0-9]*\.[0-9]*" out
'

test_expect_success 'a terminal gets colour, and a file does not' '
	recorded_project shop && break_add &&
	at_terminal git tia select && grep "^$escape\[1m.*1 of 2 tests.*$escape\[m" ../seen &&
	at_terminal git tia select nowhere && grep "^$escape\[31mfatal" ../seen &&
	git tia select >../seen && is_plain "1 of 2"
'

test_expect_success 'NO_COLOR, a dumb terminal and color.ui turn it off' '
	at_terminal env NO_COLOR=1 git tia select && is_plain "1 of 2" &&
	at_terminal env TERM=dumb git tia select && is_plain "1 of 2" &&
	at_terminal git -c color.ui=never tia select && is_plain "1 of 2" &&
	at_terminal git -c color.ui=auto -c color.tia=false tia select && is_plain "1 of 2"
'

test_expect_success 'color.ui=always colours a file too, but nothing that a program reads' '
	git -c color.ui=always tia select >../seen && grep "$escape" ../seen &&
	for format in list args json; do
		git -c color.ui=always tia select --format $format >../seen && is_plain test_add || return 1
	done
'

test_expect_success 'long work shows progress on a terminal, and erases it' '
	at_terminal env GIT_PROGRESS_DELAY=0 git tia select --static &&
	grep "reading imports: .*%.*$escape\[K" ../seen &&
	git checkout -q . && rm -r .git/tia && at_terminal env GIT_PROGRESS_DELAY=0 git tia record &&
	grep "outlining sources: .*%" ../seen &&
	at_terminal env GIT_PROGRESS_DELAY=0 git tia drift record --package calc &&
	grep "replaying calls: .*%" ../seen
'

test_expect_success 'short work shows none, and neither does a file' '
	break_add && at_terminal env GIT_PROGRESS_DELAY=600 NO_COLOR=1 git tia select --static &&
	is_plain inferred && GIT_PROGRESS_DELAY=0 git tia select --static >../seen 2>&1 && is_plain inferred
'

test_done
