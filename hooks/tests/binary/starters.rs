//! When the starter graphs rewrite a command. `tests/oracles/starter_graphs.py` shows that the result does the same.

use crate::sandbox::{Sandbox, assert_has};

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest = r#"{"scripts": {"build": "x", "test": "x", "ci": "npm run ci; npm run all", "preall": "npm run a -ws"}, "dependencies": {"alpha": "1"}}"#;
    sandbox.write("repo/package.json", format!("\u{feff}{manifest}"));
    sandbox.write("repo/package-lock.json", "{}");
    sandbox.write("repo/web/package.json", r#"{"packageManager": "npm@10.8.2"}"#);
    sandbox.write("repo/shared/bin/activate", "");
    sandbox.write("repo/shared/pyvenv.cfg", "include-system-site-packages = true");
    sandbox.write("repo/.venv/bin/activate", "");
    sandbox
}

fn rewritten(sandbox: &Sandbox, graph: &str, command: &str) -> String {
    sandbox.run(&["replace", "--mode", "command", "--kg", graph, command]).stdout
}

#[test]
fn listed_options_and_met_requirements_carry_over() {
    let sandbox = project();
    let cases = [
        ("bun", "npm test; cd src; sudo npm run build -- --fix", "bun run test; cd src; sudo bun run build -- --fix"),
        ("bun", "npm ci && npx -y prettier -c .", "bun install --frozen-lockfile && bunx -y prettier -c ."),
        ("bun", "npm i --registry \"$R\" --omit=dev", "bun install --registry \"$R\" --omit=dev"),
        ("bun", "for p in a b; do npm i $p; done", "for p in a b; do bun install $p; done"),
        ("pnpm", "npm i -D x; npm rm alpha", "pnpm install -D x; pnpm remove alpha"),
        ("uv", ". .venv/bin/activate; pip install -r r.txt", ". .venv/bin/activate; uv pip install -r r.txt"),
        ("uv", "rm -rf .venv && python -m venv .venv", "rm -rf .venv && uv venv --seed .venv"),
        ("uv", "pipx run ruff --spec", "uvx ruff --spec"),
    ];
    for (graph, command, expected) in cases {
        assert_eq!(rewritten(&sandbox, graph, command), expected);
    }
}

#[test]
fn anything_else_is_left_and_the_agent_hears_why() {
    let sandbox = project();
    let cases = [
        ("bun", "npm run reset", "`bun run` for `npm run` (the rewrite needs a script of that name in package.json)"),
        ("bun", "npm run ci", "no script that gives"),
        ("bun", "cd web && npm run build", "a script"),
        ("bun", "cd \"$(pick)\" && npm run build", "a script"),
        ("bun", "for s in build reset; do npm run $s; done", "a script"),
        ("bun", "npm i -d x", "(`-d` is not known to carry over)"),
        ("bun", "npm i $(cat flags)", "is not known to carry over"),
        ("bun", "npm i --save=false x", "`--save`"),
        ("bun", "NODE_ENV=production npm i", "NODE_ENV"),
        ("bun", "npm --prefix web install", "the user prefers `bun` for `npm`."),
        ("bun", "command -v bun || npm i", "no mention of bun"),
        ("bun", "npm i x && git add ./package-lock.json", "package-lock.json"),
        ("uv", ". shared/bin/activate; pip list", "virtual environment"),
        ("pnpm", "cd web; npm i", "no packageManager npm"),
        ("pnpm", "npm ci", "file pnpm-lock.yaml"),
        ("pnpm", "npm run build -- --watch", "`--`"),
        ("uv", "python3 -m pip install x", "`uv pip install` for `python3 -m pip install`"),
        ("uv", "(. .venv/bin/activate); pip install x", "an active virtual environment"),
        ("uv", ". .venv/bin/activate; sudo pip install x", "an active virtual environment"),
        ("uv", ". gone/bin/activate; pip install x", "an active virtual environment"),
        ("uv", "python -m venv .venv", "no path that exists"),
    ];
    for (graph, command, told) in cases {
        let reply = sandbox.bash_with(&["--kg", graph], command);
        assert_eq!((reply.rewritten(), reply.decision()), (None, "pass"), "{command}");
        assert_has(reply.for_model(), told);
    }
}

#[test]
fn an_inherited_environment_counts_only_if_its_python_comes_first() {
    let mut sandbox = project();
    sandbox.write_program("bin/pip", "");
    let (own, other) = (format!("{}/.venv/bin", sandbox.folder.display()), format!("{}/bin", sandbox.home.display()));
    sandbox.variables.push(("VIRTUAL_ENV", format!("{}/.venv", sandbox.folder.display())));
    for (path, expected) in [(format!("{own}:{other}"), "uv pip list"), (format!("{other}:{own}"), "pip list")] {
        sandbox.variables.push(("PATH", path));
        assert_eq!(rewritten(&sandbox, "uv", "pip list"), expected);
    }
}

#[test]
fn a_tools_option_is_not_its_runners_under_unless_args_either() {
    let sandbox = Sandbox::new();
    let concept = sandbox.write("bunx.md", "synonyms:: npx\nscope:: command\nunless-args:: -c");
    assert_eq!(rewritten(&sandbox, &concept, "npx prettier -c .; npx -p a -c b"), "bunx prettier -c .; npx -p a -c b");
}
