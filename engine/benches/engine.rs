//! The engine's stages in a warm process. `benches/whole_process.py` measures what a client waits for.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use checkrein_engine::{Command, Graph, Guard, Host, Thesaurus};
use criterion::{Criterion, criterion_group, criterion_main};

const COMMANDS: [(&str, &str); 3] = [
    ("plain", "cargo test --workspace 2>&1 | tail -20"),
    ("commit", "npm test && git add -A && git commit -m \"$(cat <<'EOF'\nDon't skip term7 (ever)\nEOF\n)\""),
    ("deny", "git push --force origin main"),
];

struct Project;

impl Host for Project {
    fn folder(&self) -> &str {
        "/home/dev/project"
    }
}

fn graph(terms: usize) -> Graph {
    let entries = (0..terms)
        .map(|number| (format!("term{number}"), serde_json::json!({ "nterm": format!("concept {}", number / 4) })));
    let mut graph = Graph::default();
    graph.add_json("terms.json", &serde_json::Value::from_iter(entries).to_string()).expect("the JSON was just made");
    graph.add_starter("bun");
    graph
}

fn commands(criterion: &mut Criterion) {
    let (guard, thesaurus) = (Guard::default(), Thesaurus::new(&graph(1000)));
    for (name, text) in COMMANDS {
        let command = Command::new(text, &Project);
        criterion.bench_function(&format!("parse/{name}"), |bencher| bencher.iter(|| Command::new(text, &Project)));
        criterion.bench_function(&format!("guard/{name}"), |bencher| bencher.iter(|| guard.judge(&command)));
        criterion.bench_function(&format!("rewrite/{name}"), |bencher| bencher.iter(|| thesaurus.rewrite(&command)));
    }
}

fn compilation(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    group.sample_size(10);
    for terms in [10, 1000, 100_000] {
        let graph = graph(terms);
        group.bench_function(terms.to_string(), |bencher| bencher.iter(|| Thesaurus::new(&graph)));
    }
}

criterion_group!(benches, commands, compilation);
criterion_main!(benches);
