use std::fs;
use std::path::PathBuf;

use crate::sandbox::Sandbox;

/// A thesaurus large enough for its cache entry to be mapped.
fn large_thesaurus(replacement: &str) -> String {
    let entries = (0..4000_u32).map(|number| {
        (
            format!("term{:x}", number.wrapping_mul(2_654_435_761)),
            serde_json::json!({ "nterm": format!("concept {number}") }),
        )
    });
    serde_json::Value::from_iter(entries.chain([("old".to_owned(), serde_json::json!({ "nterm": replacement }))]))
        .to_string()
}

fn entry(sandbox: &Sandbox, kind: &str) -> PathBuf {
    let mut paths = fs::read_dir(sandbox.home.join(".cache/checkrein")).unwrap().map(|file| file.unwrap().path());
    paths
        .find(|path| path.extension().is_none() && path.file_name().unwrap().to_string_lossy().starts_with(kind))
        .unwrap()
}

#[test]
fn an_edit_takes_effect_on_the_next_call_even_at_the_same_size_and_time() {
    let sandbox = Sandbox::new();
    for round in 0..10 {
        let files = [
            sandbox.write(".config/checkrein/kg/t.json", format!(r#"{{"old": {{"nterm": "new{round}"}}}}"#)),
            sandbox.write(".config/checkrein/rules/r.toml", format!("[[rule]]\nid = 'r'\nprogram = 'tool{round}'")),
        ];
        files.iter().for_each(|file| fs::File::open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap());
        assert_eq!(sandbox.bash("echo old").rewritten(), Some(&*format!("echo new{round}")));
        assert_eq!(sandbox.bash(&format!("tool{round}")).decision(), "deny");
    }
    sandbox.shell(
        "cd ~/.config/checkrein; rm rules/r.toml kg/t.json; mkdir kg/deep; echo 'synonyms:: old' > kg/deep/added.md",
    );
    assert_eq!(sandbox.bash("echo old; tool9").rewritten(), Some("echo added; tool9"));
}

#[test]
fn an_unchanged_graph_is_compiled_once() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/kg/t.json", large_thesaurus("new"));
    let stamps = ["ls", "echo old", "ls"].map(|command| {
        sandbox.bash(command);
        entry(&sandbox, "kg").metadata().unwrap().modified().unwrap()
    });
    assert_eq!(stamps, [stamps[0]; 3]);
}

#[test]
fn a_damaged_entry_is_rebuilt_before_it_is_used() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/kg/t.json", large_thesaurus("new"));
    sandbox.write(
        ".config/checkrein/rules/r.toml",
        (0..200).map(|number| format!("[[rule]]\nid = 'r{number}'\nprogram = 'tool{number}'\n")).collect::<String>(),
    );
    let mut rng = fastrand::Rng::with_seed(5);
    for round in 0..40 {
        assert_eq!(
            (sandbox.bash("echo old").rewritten(), sandbox.bash("tool7").decision()),
            (Some("echo new"), "deny")
        );
        for path in [entry(&sandbox, "kg"), entry(&sandbox, "rules")] {
            let (mut bytes, modified) = (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
            let at = rng.usize(..bytes.len());
            match round % 4 {
                0 => bytes.truncate(at),
                1 => rng.fill(&mut bytes[at..]),
                2 => bytes.iter_mut().skip(16).filter(|byte| matches!(byte, b'w' | b'7')).for_each(|byte| *byte = b'x'),
                _ => bytes[at] ^= 1,
            }
            fs::write(&path, bytes).unwrap();
            fs::File::open(path).unwrap().set_modified(modified).unwrap();
        }
    }
}

#[test]
fn racing_hooks_on_a_cold_cache_all_answer_rightly() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/kg/t.json", large_thesaurus("new"));
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| assert_eq!(sandbox.bash("echo old").rewritten(), Some("echo new")));
        }
    });
    assert_eq!(sandbox.shell("git status --porcelain; find ~/.cache -name '.checkrein-*'"), "");
}
