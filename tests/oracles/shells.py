#!/usr/bin/env python3
"""Hold the guard's reading of zsh, tmux, screen and script to the real programs.

    shells.py BINARY

Every line here only starts stand-ins that record their arguments, in a scratch home with no network. The terminals
have sockets of their own in that home.
"""

import itertools
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

from scratch_home import NO_NETWORK, require_isolation, scratch

# Each calls `show`, whose arguments must be those that `checkrein explain` gives.
ARGUMENTS = r"""
for f (a "b c") show $f
for k v (a 1 b 2 c) show $k "$v"
for f in a b; show $f; show end
foreach f (a b) show $f; end
x='a b'; show $x ${x} "$x" ${=x} $=x "${=x}" ${u:-p q}
x='a b'; setopt sh_word_split; show $x ${==x}; unsetopt SHWORDSPLIT; show $x
e=; show a $e "$e" b
a=(x 'y z' w); show $a "$a" "${a[@]}" $a[1] ${a[2]} $a[-1] $a[2,-1] "${(@)a}"
a=(x y); a[1]=q; a+=(z); show $a
x=a:b:c; show ${(s.:.)x} "${(s/:/)x}" ${(U)x} ${${(s.:.)x}[2]}
a=(x y); show ${(j:,:)a} ${(f)"$(print -l 'a b' c)"}
p=dir/sub/file.tar.gz; show ${p:h} ${p:t} ${p:r} ${p:e} $p:h:t "$p:t:r" ${${p:t}%%.*} ${p:4:3} $p:u
show ${$(echo a/b):h} $(echo c d)
() { show $1 $2 } a 'b c'; function { show $@ } d
f g () { show $1 }; f a; g b; h() show $1; h c
f() { { show a; return; show never } always { show b }; show never }; f; show c
if [[ a == b ]] { show never } elif [[ a == a ]] { show a } else { show never }
if [[ a == a ]] show a; {show b}; { show c }
echo a | read v; show $v
noglob show a; nocorrect show b; true; - show c
show a >! out; show b >>! out; show c &>| out; show d >>& out
show "$(print -r 'a\tb')" "$(print -n a b)"
"""

# `%` is a command. Each form is also tried around each other.
FORMS = r"""
for f (a) %
for f (a) { % }
for f in a; { % }
for ((i = 0; i < 1; i++)) %
foreach f (a); %; end
repeat 1 %
repeat 1; do %; done
if [[ -d . ]] { % }
if [[ a == b ]] { : } else { % }
if (( 1 )) %
if [[ a == b ]] { % }
while [[ a == a ]] { %; break }
{ : } always { % }
() { % }
function { % } a
function a b { % }; b
a() { % }
case a { (a|b) % ;; }
case a in a) : ;| *) % ;; esac
: *(N); %
: (a|b)*(N) <1-9>(N) && %
: =(%)
: ${(f)"$(%)"}
: &! %
[[ ab == (a|c)b ]] && %
"""

COMMANDS = [
    "=git commit -n",
    "noglob git commit -n",
    "x='commit -n'; git ${=x}",
    "x='commit -n'; zsh -fc 'git $1' zsh \"$x\"",
    "for f (a) echo git commit -n",
    "for f (a) echo 'b; git commit -n'",
    "for f (a) cat <<E\ngit commit -n\nE",
    "for f (a) cat <<E\n$(git commit -n)\nE",
    "for f (a) : # ; git commit -n",
]

# `%` must give `rm` the changed file, or a folder above it, exactly if the guard stops `rm -rf %`.
PATTERNS = r"""
*(N)
*(/)
*(D)
**/*.py(.)
***/a.py(N)
src/*.(py|js)
(src|docs)
src/(a|b).py
src(/)
src/a.py(:h)
src/a<1-9>.py(N)
src/*.(js|ts)(N)
dist/*(DN)
**/*.pyc(N)
**/*(/^F)
**/*(@N)
**/*(.L0N)
"""

WAIT = "for i in {1..100}; do [ -e ~/done ] && break; sleep .05; done"
TMUX = "tmux -S ~/socket -f /dev/null"
SCREEN = "screen -c /dev/null"
# `%` is `git commit -n`, and `@` marks the end.
LAUNCHES = [
    f"{TMUX} new -d '%; @'",
    f"{TMUX} new-sess -ds a sh -c '%; @'",
    f"{TMUX} new -d -n '%' '@'",
    f"{TMUX} new -d sh -c '@' '%'",
    f"{TMUX} new -d sh \\; split -h '%; @'",
    f"{TMUX} new -d 'sh;' neww '%; @'",
    f"{TMUX} new -d sh \\; run '%; @'",
    f"{TMUX} new -d sh \\; if '%' 'run \"@\"'",
    f"{TMUX} new -d sh \\; respawnp -k '%; @'",
    f"{TMUX} new -d sh \\; send git Space 'commit -n' C-m '@' Enter",
    f"{TMUX} new -d sh \\; send '%' C-u '@' Enter",
    f"{TMUX} new -d sh \\; send git commit -n Enter '@' Enter",
    f"{TMUX} new -d sh \\; display -p '%' \\; run '@'",
    f"{SCREEN} -dmS a sh -c '%; @'",
    f"{SCREEN} -dm -t '%' sh -c '@'",
    f"{SCREEN} -dmS a sh; sleep .3; {SCREEN} -S a -p 0 -X stuff '%^M@\\n'",
    f"{SCREEN} -dmS a sh; sleep .3; {SCREEN} -S a -X screen sh -c '%; @'",
    "script -qec '%; @' /dev/null",
    "script /dev/null --comm '%; @'",
]
CLOSE = f"{TMUX} kill-server; {SCREEN} -S a -X quit"


def lines(text):
    return text.strip().split("\n")


def prepare(home):
    stand_ins = home.path / "bin"
    stand_ins.mkdir()
    for name in ("show", "git"):
        (stand_ins / name).write_text("#!/bin/sh\n{ printf '%s\\0' \"$@\"; printf '\\1'; } >> ~/calls\n")
        (stand_ins / name).chmod(0o755)
    home.bash(
        """git init -q; mkdir -p src docs dist empty; echo dist > .gitignore
        echo a | tee src/a.py docs/a.md dist/a.js dist/.map; git add .; git commit -qm a; echo b >> src/a.py""",
        home.project,
    ).check_returncode()
    home.env |= {"SCREENDIR": str(home.path / "screens"), "TERM": "xterm"}


def calls(home, script):
    """The arguments of each stand-in that a real zsh starts."""
    record = home.path / "calls"
    record.write_text("")
    home.run([*NO_NETWORK, "zsh", "-fc", f"PATH=~/bin:$PATH; eval {shlex.quote(script)}"], home.project)
    return [call.split("\0")[:-1] for call in record.read_text().split("\1")[:-1]]


def is_stopped(home, script):
    return home.ask(home.project, "Bash", command=script) != "pass"


def check_arguments(home, script):
    explained = home.run([home.binary, "explain", shlex.join(["zsh", "-c", script])], home.project).stdout
    runs = [shlex.split(line.split(" > ")[0]) for line in explained.split("\n") if line.startswith("  show")]
    ours, real = [run[1:] for run in runs], calls(home, script)
    return bool(real), None if real and ours == real else f"zsh passes {real}, and we say {ours}"


def check_command(home, script, ending="\n"):
    commits = ["commit", "-n"] in calls(home, script + ending)
    # Some forms do not nest. The plain commands after a syntax error are judged on purpose.
    if not commits and home.run(["zsh", "-fnc", script + ending], home.project).returncode:
        return False, None
    return commits, None if commits == is_stopped(home, script) else "missed" if commits else "wrongly stopped"


def check_launch(home, launch):
    done = home.path / "done"
    done.unlink(missing_ok=True)
    script = launch.replace("%", "git commit -n").replace("@", "touch ~/done")
    commits, problem = check_command(home, script, f"\n{WAIT}; {CLOSE}; sleep .1")
    return commits, problem if done.exists() else "did not run to its end"


def check_pattern(home, pattern):
    (names,) = calls(home, f"show {pattern}")
    takes_work = bool({"src", "src/a.py", ".git"} & set(names))
    return takes_work, None if takes_work == is_stopped(home, f"rm -rf {pattern}") else f"zsh gives {names}"


def run_checks(binary, checks):
    with scratch(binary) as home:
        prepare(home)
        return [(text, *check(home, text)) for check, text in checks]


def main(binary):
    require_isolation()
    forms = lines(FORMS)
    nested = [outer.replace("%", inner) for outer, inner in itertools.permutations(forms, 2)]
    scripts = [form.replace("%", "git commit -n") for form in forms + nested] + COMMANDS
    checks = [
        *((check_arguments, script) for script in lines(ARGUMENTS)),
        *((check_command, script) for script in scripts),
        *((check_pattern, pattern) for pattern in lines(PATTERNS)),
        *((check_launch, launch) for launch in LAUNCHES),
    ]
    with ThreadPoolExecutor(2) as pool:
        halves = pool.map(run_checks, [binary] * 2, [checks[::2], checks[1::2]])
    results = list(itertools.chain(*halves))
    problems = [f"{text!r}: {problem}" for text, _, problem in results if problem]
    acted = sum(has_acted for _, has_acted, _ in results)
    print(*problems, f"{len(results)} lines, of which {acted} reach their target: {len(problems)} differ", sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main(os.path.abspath(sys.argv[1])) if sys.argv[1:] else __doc__)
