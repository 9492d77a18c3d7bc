use std::fs;
use std::process::Command;

use checkrein_engine::binary::saves::Hazard;

use super::*;

const START: &str = "git init -q --template= repo; cd repo; mkdir -p src/deep src.d
    for name in a src/b src/deep/c src.d/d $(seq 40); do echo one > $name; done
    git add .; git commit -qm one; git branch -M main; git branch other";
/// Files are dated back, since git does not trust the times of one that is as young as the index.
const FUNCTIONS: &str = r#"put() { mkdir -p "$(dirname "$1")"; echo "$2" > "$1"; touch -d 2020-01-01 "$1"; }"#;
/// `F` stands for a path, and `N` for a new number.
const STEPS: [&str; 27] = [
    "put F N",
    "put F N",
    "put F N; git add F",
    "put F N; git add F",
    "put F N; git add F; put F N.",
    "put F N; git add -N F",
    "rm -rf F",
    "rm -rf F; put F/inner N",
    "rm -rf src; put src N",
    "rm -rf src; ln -s src.d src",
    "git rm -q --cached F",
    "git add -A; git commit -m N",
    "git add -A; git commit -m N",
    "git reset --soft HEAD~1",
    "git reset --hard; git clean -fd",
    "git update-index --assume-unchanged F",
    "git update-index --skip-worktree F",
    "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module",
    "git write-tree",
    "git stash",
    "put F N; git add F; put F N.; git stash",
    "git checkout -f main; put .env N; git add .; git commit -m N; git checkout other",
    "git checkout -f other || git checkout -f main",
    "git tag -am N vN; git checkout --detach",
    "git gc --aggressive",
    "git -c repack.useDeltaBaseOffset=false repack -adf",
    "git update-index --index-version 4",
];
const PATHS: [&str; 6] = ["a", "src/b", "src/deep/c", "src.d/d", "src/new", ".env"];

fn bash(home: &Path, script: &str) -> String {
    let mut bash = Command::new("bash");
    bash.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("HOME", home).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = bash.current_dir(home).args(["-c", &format!("{FUNCTIONS}\ncd repo\n{script}")]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn home() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join(".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n").unwrap();
    bash(home.path(), START);
    home
}

/// Each hazard, with a script that prints something if git finds it.
fn questions() -> [(Hazard, &'static str); 10] {
    let arrival = Hazard::Arrival { revision: "main".into(), names: vec![".env".into()] };
    let displaced = r#"git diff-index --cached --name-only --diff-filter=D HEAD
        git diff-files --name-only --diff-filter=D | while read -r path; do
            [ -d $path ] && echo $path; while path=$(dirname $path); [ $path != . ]; do [ -f $path -o -L $path ] && echo $path; done
        done"#;
    let in_stash = "comm -12 <(git diff --name-only stash^1 stash^2 --) <(git diff --name-only stash^2 stash --)";
    let unshared = "git rev-list HEAD --not --exclude=$(git branch --show-current) --branches --tags";
    [
        (Hazard::StagedWork, "git diff-index --cached --name-only --diff-filter=d HEAD"),
        (Hazard::StagedVersion, "git --no-optional-locks status --porcelain --no-renames | grep '^[AMT][^ ]'"),
        (Hazard::StagedVersionInStash, in_stash),
        (Hazard::DisplacedFile, displaced),
        (Hazard::StagedRemoval, "git diff-index --cached --name-only --diff-filter=D HEAD"),
        (Hazard::OverlookedEntry, "git ls-files -v --stage | grep -E '^[a-zS]|^. 160000'"),
        (Hazard::Tracked(vec!["src/new".into(), "src/de".into(), ".env".into()]), "git ls-files src/new src/de .env"),
        (Hazard::UnsharedHead, unshared),
        (Hazard::Revision("v1".into()), "git rev-parse --quiet --verify v1"),
        (arrival, "git diff-tree --name-only --diff-filter=A HEAD main -- .env"),
    ]
}

#[test]
fn what_is_ruled_out_git_does_not_find_either() {
    let (mut random, questions) = (fastrand::Rng::with_seed(1), questions());
    let script = questions.each_ref().map(|(_, script)| *script).join("\necho ===\n");
    let (mut ruled_out, mut found) = ([0; 10], [0; 10]);
    for _ in 0..20 {
        let (home, mut steps) = (home(), Vec::new());
        for number in 0..12 {
            let [step, path] = [&STEPS[..], &PATHS].map(|choices| *random.choice(choices).unwrap());
            let step = step.replace(" F", &format!(" {path}")).replace(" N", &format!(" {number}")).replace("vN", "v1");
            let answers = bash(home.path(), &format!("{{ {step}; }} > /dev/null\n{script}"));
            steps.push(step);
            for (at, ((hazard, _), answer)) in questions.iter().zip(answers.split("===\n")).enumerate() {
                let is_ruled_out = GitFiles::of(&home.path().join("repo")).unwrap().rules_out(hazard);
                assert!(!is_ruled_out || answer.is_empty(), "{hazard:?}: {answer} after {steps:#?}");
                ruled_out[at] += usize::from(is_ruled_out);
                found[at] += usize::from(!answer.is_empty());
            }
        }
    }
    assert!(!ruled_out.contains(&0) && !found.contains(&0), "{ruled_out:?} {found:?}");
}

#[test]
fn trees_are_read_through_chains_of_deltas_of_both_kinds() {
    let home = home();
    bash(home.path(), "for n in $(seq 12); do put $n two; git commit -am $n; done");
    for by_offset in [true, false] {
        bash(home.path(), &format!("git -c repack.useDeltaBaseOffset={by_offset} repack -adf"));
        assert!(bash(home.path(), "git verify-pack -s .git/objects/pack/*.idx").contains("chain length = 2"));
        let files = GitFiles::of(&home.path().join("repo")).unwrap();
        let commits = bash(home.path(), "git rev-list HEAD");
        assert_eq!(commits.lines().count(), 13);
        for commit in commits.lines() {
            let tree = files.objects.commit(&objects::parse_id(commit.as_bytes()).unwrap()).unwrap().tree;
            let entries = files.objects.tree(&tree).unwrap().into_iter();
            let read: String =
                entries.map(|(name, (_, id))| format!("{}\t{}\n", hex(&id), name.escape_ascii())).collect();
            assert_eq!(read, bash(home.path(), &format!("git ls-tree {commit} | cut -d' ' -f3 | sort -k2")));
        }
    }
}

#[test]
fn a_layout_that_is_not_understood_rules_nothing_out() {
    let is_ruled_out =
        |home: &Path| GitFiles::of(&home.join("repo")).is_some_and(|it| it.rules_out(&Hazard::StagedWork));
    assert!(is_ruled_out(home().path()));
    for change in [
        "git update-index --split-index",
        "git config extensions.objectFormat sha256",
        "git config extensions.refStorage reftable",
        "git config core.worktree ../../elsewhere",
        "git replace HEAD $(git commit-tree -m other HEAD:src)",
        "echo 'ref: HEAD' > .git/HEAD",
        "rm .git/index; mkfifo .git/index",
    ] {
        let home = home();
        bash(home.path(), change);
        assert!(!is_ruled_out(home.path()), "{change}");
    }
}

#[test]
fn a_file_that_is_cut_short_or_garbled_causes_no_panic_and_hides_no_staged_file() {
    let (home, mut random) = (home(), fastrand::Rng::with_seed(1));
    let script = "put a two; git commit -qam two; git gc -q; put src/new mine; git add .; chmod -R u+w .git
        ls .git/index .git/packed-refs .git/objects/pack/*.{idx,pack}";
    let (root, names) = (home.path().join("repo"), bash(home.path(), script));
    assert_eq!(names.lines().count(), 4);
    for path in names.lines().map(|name| root.join(name)) {
        let whole = fs::read(&path).unwrap();
        for _ in 0..200 {
            let (mut bytes, at) = (whole.clone(), random.usize(..whole.len()));
            if random.bool() {
                bytes.truncate(at)
            } else {
                bytes[at] = random.u8(..)
            }
            fs::write(&path, bytes).unwrap();
            assert!(!GitFiles::of(&root).unwrap().rules_out(&Hazard::StagedWork), "{path:?} at {at}");
        }
        fs::write(&path, whole).unwrap();
    }
}
