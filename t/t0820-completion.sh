#!/bin/sh

test_description='completion, in real shells at a terminal'

. ./test-lib.sh

completions=$TIA_SOURCE_DIR/git-tia/completion

# offers 'WORD...' [CANDIDATE...]: what may follow these words.
offers() {
	# shellcheck disable=SC2086 # a list of words
	git tia --complete $1 "" | cut -f1 >../offered && shift && lines_are ../offered "$@"
}

# expands SHELL...: each line of input is "TYPED => LINE", which a tab after TYPED gives.
expands() {
	cat >../cases && sed "s/.* => //" ../cases >../expected &&
		sed "s/ => .*//" ../cases | python3 "$TIA_SOURCE_DIR/t/t0820/press-tab.py" "$@" >../lines &&
		test_cmp ../expected ../lines
}

cat >cases-of-both <<'EOF'
git tia sel => git tia select
git tia coverage hot => git tia coverage hotspots
git tia run --prio => git tia run --prioritize
git tia select --format j => git tia select --format json
git tia select --format=a => git tia select --format=args
git tia run --since top => git tia run --since topic/é
git tia select main...top => git tia select main...topic/é
git -C . tia push ups => git -C . tia push upstream
git tia explain test_c => git tia explain test_calc.py
git tia run -- -q test_c => git tia run -- -q test_calc.py
EOF

test_expect_success 'setup' '
	new_project project && git branch topic/é && git remote add upstream ../nowhere
'

test_expect_success 'commands, options and values come from the program itself' '
	offers "select --format" text list args json && offers "ci init" github gitlab &&
	offers push upstream && offers "run --" && offers nonsense &&
	git tia --complete "" | cut -f1 >../offered && git tia -h | sed -n "s/^    \([a-z]*\) .*/\1/p" >../listed &&
	test_cmp ../listed ../offered
'

test_expect_success 'bash' '
	write ~/bashrc <<-EOF &&
		PS1=ready%
		. /usr/share/bash-completion/bash_completion
		. "$completions/git-tia"
	EOF
	expands bash --noprofile --rcfile ~/bashrc <../cases-of-both
'

test_expect_success 'zsh' '
	write ~/.zshrc <<-EOF &&
		PS1=ready%%
		bindkey -e
		fpath=("$completions" \$fpath)
		autoload compinit && compinit -u
	EOF
	expands zsh --no-globalrcs <../cases-of-both
'

test_done
