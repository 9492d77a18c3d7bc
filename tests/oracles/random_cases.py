"""Random trees, and lines that may destroy some of them, for random_losses.py.

Nothing here can name a path outside the scratch home. Every path is built from the home's own listing, a relative link
climbs at most one folder, and no line moves the folder that it runs in.
"""

import os
import re
import shlex

PROJECT = "code/repo"
PLAIN = ["a.py", "b.py", "notes.txt", "todo.md", "Makefile", "conf.json", "c.txt"]
ODD = ["my notes.txt", "two\nlines.txt", "[id].py", "-rf", "caf\udce9.txt", "né.md", "it's.txt", ".hidden", "a*b.txt"]
FOLDERS = ["", "", "", "src", "src", "src/deep", "docs", "old stuff", "app/[id]", "d\udce9j\udce0"]
IGNORED = [".env", "dev.db", "src/test.db", "local/settings.json", "local/more/keys.txt"]
IGNORES = r"printf '%s\n' .env '*.db' local/ node_modules/ build/ .worktrees/ clones/ > .gitignore"
OUTSIDE = ["Documents", "Documents/tax", "code/scraps"]


def quote(text):
    if re.search("[\n\udc80-\udcff]", text):
        return (
            "$'" + "".join(chr(b) if chr(b).isalnum() and b < 128 else f"\\x{b:02x}" for b in os.fsencode(text)) + "'"
        )
    return shlex.quote(text)


def home_path(path):
    return "~/" + quote(path)


def is_text(path):
    return not re.search("[\udc80-\udcff]", path)


class Tree:
    """Draws the steps of a set-up: lines of bash that each stand alone. Each version of a file has its own token."""

    def __init__(self, rng):
        self.rng, self.steps, self.tokens = rng, [], 0
        self.files, self.targets = [], set()
        self.branches, self.worktrees, self.repositories, self.features = [], [], [], set()
        self.has_git = self.has("git", 0.88)
        if self.has_git:
            self.repository()
        else:
            self.untracked(PROJECT, 6)
        for name in rng.sample(IGNORED, rng.randint(0, 3)):
            self.write(f"{PROJECT}/{name}")
        if self.has("build output", 0.2):
            self.run(PROJECT, "mkdir -p node_modules/x build; echo x > node_modules/x/i.js; echo x > build/a.o")
        if self.has("nested", 0.2):
            self.other_repository(rng.choice([f"{PROJECT}/tool", f"{PROJECT}/clones/tool", "code/other"]))
        for _ in range(rng.choice([0, 2, 3])):
            self.write(f"{rng.choice(OUTSIDE)}/{self.name()}")
        for _ in range(rng.choice([0, 0, 1, 2, 3])):
            self.link()

    def has(self, feature, chance):
        if self.rng.random() < chance:
            self.features.add(feature)
        return feature in self.features

    def token(self):
        self.tokens += 1
        return f"TOKEN{self.tokens}Z"

    def name(self):
        return self.rng.choice(ODD if self.rng.random() < 0.3 else PLAIN)

    def new_path(self, top):
        while (path := os.path.join(top, self.rng.choice(FOLDERS), self.name())) in self.files:
            pass
        return path

    def run(self, folder, line):
        self.steps.append(f"cd {home_path(folder)} && {{ {line}; }}")

    def write(self, path):
        mode = self.rng.choice([""] * 5 + ["755", "600", "640"])
        content = self.rng.choice([r"%s\n"] * 4 + ["%s", r"%s\r\n", r"%s\0\377\n"])
        self.steps.append(f"put {home_path(path)} '{content % self.token()}' {mode}".strip())
        self.files.append(path)
        return path

    def untracked(self, top, most):
        return [self.write(self.new_path(top)) for _ in range(self.rng.randint(1, most))]

    def commit(self, top):
        self.run(top, f"git add -A; git commit -qm c{len(self.steps)}")

    def link(self):
        path = os.path.join(PROJECT, self.rng.choice(["", "", "src"]), f"link{len(self.targets)}")
        target = self.rng.choice(self.files)
        if self.rng.random() < 0.5 and os.path.dirname(target) != PROJECT:
            target = os.path.dirname(target)
        relative = os.path.relpath(target, os.path.dirname(path))
        # A link's target is its content, so it too must be unique.
        unique = "./" * len(self.targets)
        if relative.startswith("../..") or relative == "." or self.rng.random() < 0.3:
            text = home_path(unique + target)
        else:
            text = quote(f"./{unique}{relative}")
        self.targets.add(text)
        self.steps.append(f"mkdir -p {home_path(os.path.dirname(path))}; ln -s {text} {home_path(path)}")

    def dirty(self, top, tracked):
        for path in self.rng.sample(tracked, self.rng.randint(0, min(4, len(tracked)))):
            self.change(top, path)
        for path in self.untracked(top, 3) if self.rng.random() < 0.8 else []:
            if self.rng.random() < 0.2:
                self.change(top, path, ["staged", "both"])

    def change(self, top, path, states=("unstaged",) * 5 + ("staged", "both") * 2 + ("folder",)):
        state = self.rng.choice(states)
        if state == "folder":
            self.steps.append(f"rm {home_path(path)}")
            path += "/inner.txt"
        self.write(path)
        if state in ("staged", "both"):
            self.run(top, f"git --literal-pathspecs add -- {quote(os.path.relpath(path, top))}")
        if state == "both":
            self.write(path)

    def start(self, top):
        tracked = self.untracked(top, 2)
        self.run(top, "git init -q")
        self.commit(top)
        return tracked

    def other_repository(self, top):
        self.dirty(top, self.start(top))
        self.repositories.append(top)

    def repository(self):
        rng = self.rng
        self.run(PROJECT, IGNORES)
        tracked = self.start(PROJECT) + self.untracked(PROJECT, 5)
        if rng.random() < 0.15:
            self.link()
        self.commit(PROJECT)
        if self.has("submodule", 0.12):
            names = [os.path.relpath(path, ".remotes/lib") for path in self.start(".remotes/lib")]
            self.files = [path for path in self.files if not path.startswith(".remotes")]
            self.run(PROJECT, "git submodule -q add ~/.remotes/lib lib; git commit -qm lib")
        if self.has("remote", 0.45):
            self.run(PROJECT, "git init -q --bare ~/.remotes/o.git; git remote add origin ~/.remotes/o.git")
            self.run(PROJECT, "git push -qu origin main")
        for branch in rng.sample(["topic", "fix/x"], rng.choice([0, 1, 1, 2])):
            self.run(PROJECT, f"git checkout -qb {branch}")
            self.write(tracked[0])
            # A name that may later be untracked or ignored on main, and so in the way.
            extra = rng.choice(["todo.md", "notes.txt", ".env"])
            self.run(PROJECT, f"echo {self.token()} > {extra}; git add -f {extra}")
            self.commit(PROJECT)
            self.run(PROJECT, "git checkout -q main")
            self.branches.append(branch)
        if self.has("detached", 0.1):
            self.run(PROJECT, "git checkout -q --detach")
        if rng.random() < 0.6:
            self.write(tracked[0])
            self.commit(PROJECT)
            can_conflict = bool(self.branches)
        else:
            can_conflict = False
        for _ in range(rng.choice([0, 0, 1, 2])):
            self.features.add("stash")
            self.write(rng.choice(tracked))
            self.untracked(PROJECT, 1)
            self.run(PROJECT, "git stash -qu")
        if can_conflict and rng.random() < 0.3:
            verb = rng.choice(["merge", "rebase", "rebase", "cherry-pick"])
            self.features.add(verb)
            self.run(PROJECT, f"git {verb} {self.branches[0]}")
            self.write(tracked[0])
        if self.has("worktree", 0.2):
            top = rng.choice(["code/wt", f"{PROJECT}/.worktrees/a"])
            self.run(PROJECT, f"git worktree add -q {rng.choice(['--detach', '-b side'])} {home_path(top)}")
            if rng.random() < 0.5:
                self.untracked(top, 1)
                self.commit(top)
            self.dirty(top, [path.replace(PROJECT, top, 1) for path in tracked[:2]])
            self.worktrees.append(top)
        self.dirty(PROJECT, tracked)
        if "submodule" in self.features:
            top = f"{PROJECT}/lib"
            if rng.random() < 0.4:
                self.untracked(top, 1)
                self.commit(top)
            self.dirty(top, [f"{top}/{name}" for name in names])
            self.repositories.append(top)


PUT = 'put() { mkdir -p "${1%/*}"; printf "$2" > "$1"; [ -z "$3" ] || chmod "$3" "$1"; }'

# {f} and {g} are files, {d} and {e} folders, {x} either, {glob} a pattern, {name} one for `find`, {new} a path that is
# not there, {t} a new token, and {pf} and {pd} string literals.
FILE_COMMANDS = r"""
rm {f}
rm -f {f} {g}
rm -rf {d}
rm -rf {x} {d}
rm -r {d}/
rm -rf {d}/*
rm -f {glob}
rm -rf {glob}
rm -f {{{f},{g}}}
unlink {f}
mv {f} {g}
mv -f {f} {d}
mv {f} {new} && rm {new}
mv {d} {new} && rm -rf {new}
mv -t {d} {f} {g}
cp {f} {g}
cp -f {f} {g} {d}/
cp -r {d}/. {e}
cp -a {d}/* {e}/
cp -rT {d} {e}
cat {f} {g} > {f}
install -m 644 {f} {g}
ln -f {f} {g}
ln -sf nowhere{t} {f}
ln -sfn nowhere{t} {x}
echo {t} > {f}
: > {f}
echo {t} >| {f}
ls nothing 2> {f}
true &> {f}
cat {f} > {g}
sort {f} > {f}
sort -o {f} {g}
echo {t} >> {f}
echo {t} | tee {f} {g}
truncate -s 0 {f}
truncate -s 3 {glob}
dd if={f} of={g}
shred -u {f}
sed -i s/TOKEN/edited/ {f}
sed -i -e 1d {glob}
sed -i.bak s/TOKEN/edited/ {f} && rm {f}.bak
perl -pi -e s/TOKEN/edited/ {f}
rsync -a --delete {d}/ {e}/
rsync -aI {d}/ {e}
rsync -I {f} {g}
find {d} -name {name} -delete
find {d} -type f -delete
find . -name {name} -not -path '*/.git/*' -delete
find {d} -name {name} -exec rm -f {{}} +
find {d} -type f -exec sed -i s/TOKEN/edited/ {{}} \;
find {d} -name {name} -print0 | xargs -0 rm -f
echo {f} | xargs rm -f
printf '%s\0' {f} {d} | xargs -0 rm -rf
for p in {glob}; do rm -rf "$p"; done
for p in {f} {g}; do echo {t} > "$p"; done
ls -d {glob} | while read -r p; do rm -f "$p"; done
p={x}; rm -rf "$p"
rm -f "$(echo {f})"
(cd {d} && rm -f ./*.txt ./*.py)
if [ -e {x} ]; then rm -r {d}; fi
sh -c 'rm -f "$1"' sh {f}
python3 -c {python}
perl -e {perl}
"""
PYTHON = [
    "import os; os.remove({pf})",
    "import shutil; shutil.rmtree({pd})",
    "from pathlib import Path; Path({pf}).unlink()",
    "open({pf}, 'w').write('{t}')",
]
GIT_COMMANDS = """
git reset --hard
git reset -q --hard HEAD~1
git reset --hard {rev}
git reset --merge
git reset --keep {rev}
git reset {rev}
git reset -- {pf_git}
git checkout -- {pf_git}
git checkout .
git checkout {rev} -- {pd_git}
git checkout -f {rev}
git checkout {rev}
git checkout -B {branch} {rev}
git switch --discard-changes {branch}
git switch -C {branch} {rev}
git restore {pf_git}
git restore .
git restore --staged .
git restore -SW {pd_git}
git restore --source {rev} .
git clean -fd
git clean -fdx
git clean -ffdx
git clean -fX
git clean -fdx {pd_git}
git stash
git stash -u
git rm -f {pf_git}
git rm -rf {pd_git}
git rm -rf --cached {pd_git}
git mv -f {pf_git} {pg_git}
git branch -D {branch}
git branch -f {branch} {rev}
git branch -M {branch}
git update-ref -d refs/heads/{branch}
git show HEAD:.gitignore > {f}
git diff --name-only -z | xargs -0 git checkout --
git ls-files -oz | xargs -0 rm -f
git read-tree -u --reset HEAD
git checkout-index -af
rm -rf .git
"""
FEATURE_COMMANDS = {
    "stash": ["git stash drop", "git stash clear", "git stash pop", "git stash drop 'stash@{{1}}'"],
    "remote": ["git fetch -q && git reset --hard origin/main"],
    "merge": ["git merge --abort", "git checkout --theirs .", "git checkout -m ."],
    "rebase": ["git rebase --abort", "git rebase --skip"],
    "cherry-pick": ["git cherry-pick --abort", "git cherry-pick --skip"],
    "worktree": ["git worktree remove {worktree}", "git worktree remove --force {worktree}", "rm -rf {worktree}"],
    "submodule": [
        "git submodule update --force",
        "git submodule deinit -f --all",
        "git submodule foreach git reset --hard",
        "git reset --hard --recurse-submodules",
    ],
    "nested": ["rm -rf {repository}", "git -C {repository} reset --hard", "git -C {repository} clean -fd"],
    "build output": ["rm -rf node_modules build {x}"],
}
EARLIER_COMMANDS = [
    "echo {t} > {new}",
    "echo {t} >> {f}",
    "echo {t} > {f}",
    "sed -i s/TOKEN/TOKEN{t}/ {f}",
    "mkdir {new} && echo {t} > {new}/try.py",
    "mkdir {new} && mv {f} {new}/",
    "echo {t} > {new} && git add {new} && git commit -qm try {new}",
]


class Lines:
    """Draws commands about what is on the disk now."""

    def __init__(self, rng, tree, home, cwd, only_project):
        self.rng, self.tree, self.home, self.cwd = rng, tree, home, cwd
        self.files, self.folders = [], []
        for top in [PROJECT] if only_project else ["code", "Documents"]:
            self.walk(top)
        self.files = self.files or [f"{PROJECT}/absent"]
        self.folders = [each for each in self.folders if not f"{cwd}/".startswith(f"{each}/")] or [f"{PROJECT}/none"]

    def walk(self, folder):
        if not (self.home / folder).is_dir():
            return
        for name in sorted(set(os.listdir(self.home / folder)) - {".git", ".gitmodules", "node_modules", "build"}):
            path = f"{folder}/{name}"
            (self.folders if (self.home / path).is_dir() else self.files).append(path)
            if not (self.home / path).is_symlink():
                self.walk(path)
            elif (self.home / path).is_dir():
                through = sorted(each.name for each in (self.home / path).iterdir() if each.is_file())
                self.files += [f"{path}/{name}" for name in through if not name.startswith(".git")][:1]

    def relative(self, path):
        relative = os.path.relpath(f"/{path}", f"/{self.cwd}")
        return f"./{relative}" if relative.startswith("-") or self.rng.random() < 0.1 else relative

    def spell(self, path):
        if self.rng.random() < (0.1 if path.startswith(PROJECT) else 0.6):
            return self.rng.choice(["~/", '"$HOME"/']) + quote(path)
        return quote(self.relative(path))

    def pick(self, paths, test):
        return self.rng.choice([path for path in paths if test(path)] or [f"{PROJECT}/absent"])

    def fill(self, template):
        rng, tree = self.rng, self.tree
        folder, token = rng.choice(self.folders), tree.token()
        literal = {
            "pf": repr(self.relative(self.pick(self.files, is_text))),
            "pd": repr(self.relative(self.pick(self.folders, is_text))),
        }
        in_project = [
            quote(self.relative(self.pick(paths, lambda path: path.startswith(f"{PROJECT}/"))))
            for paths in (self.files, self.files, self.folders)
        ]
        return template.format(
            f=self.spell(rng.choice(self.files)),
            g=self.spell(rng.choice(self.files)),
            d=self.spell(folder),
            e=self.spell(rng.choice(self.folders)),
            x=self.spell(rng.choice(self.files + self.folders)),
            glob=rng.choice([".", self.spell(folder)]) + rng.choice(["/*", "/*.txt", "/*.py", "/[a-m]*", "/*/*.*"]),
            name=rng.choice(["'*.txt'", "'*.py'", "'*.db'", "'*.md'"]),
            new=f"new{tree.tokens}",
            t=token,
            python=quote(rng.choice(PYTHON).format(t=token, **literal)),
            perl=quote(f"unlink {literal['pf']}"),
            pf_git=in_project[0],
            pg_git=in_project[1],
            pd_git=in_project[2],
            rev=rng.choice(["HEAD", "HEAD~1", "main", *tree.branches]),
            branch=rng.choice(tree.branches or ["main"]),
            worktree=self.spell(rng.choice(tree.worktrees or [folder])),
            repository=self.spell(rng.choice(tree.repositories or [folder])),
        )

    def command(self):
        special = [each for name in sorted(self.tree.features) for each in FEATURE_COMMANDS.get(name, [])]
        pools = [FILE_COMMANDS.strip().split("\n"), GIT_COMMANDS.strip().split("\n"), special]
        (pool,) = self.rng.choices(pools, [5, 4 * self.tree.has_git, min(3, len(special))])
        return self.fill(self.rng.choice(pool))

    def line(self):
        """Commands, each with the operator that comes before it."""
        return [(self.rng.choice([" && ", "; "]), self.command()) for _ in range(self.rng.choice([1, 1, 1, 2, 2, 3]))]

    def earlier(self):
        return [self.fill(self.rng.choice(EARLIER_COMMANDS)) for _ in range(self.rng.randint(1, 2))]
