//! Guards and rewrites a command: `cargo run --example embed -- 'cd web && npm install'`.

use checkrein_engine::{Command, Graph, Guard, Host, Level, Thesaurus};

struct Project;

impl Host for Project {
    fn folder(&self) -> &str {
        "/home/dev/project"
    }
}

fn main() {
    let text = std::env::args().nth(1).unwrap_or_else(|| "cd web && npm install".to_owned());
    let (guard, mut graph) = (Guard::default(), Graph::default());
    graph.add_starter("bun");
    let typed = Command::new(&text, &Project);
    let rewrite = Thesaurus::new(&graph).rewrite(&typed);
    let to_run = rewrite.as_ref().map_or(&typed, |rewrite| &rewrite.command);
    match [&typed, to_run].map(|each| guard.judge(each)).iter().find(|verdict| verdict.level() >= Some(Level::Ask)) {
        Some(verdict) => println!("stop: {}", verdict.findings()[0]),
        None => println!("run: {}", to_run.text()),
    }
}
