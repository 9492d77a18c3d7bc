use std::fs;
use std::path::{Path, PathBuf};

use super::ALL;

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "rs" => vec![(path.clone(), fs::read_to_string(path).unwrap())],
        _ if path.is_dir() => sources(&path),
        _ => Vec::new(),
    };
    paths.flat_map(read).collect()
}

/// A short name counts only as a word of its own, since "api" and "compile" hold two.
fn names(line: &str, name: &str) -> bool {
    let line = line.to_lowercase();
    if name.len() > 3 { line.contains(name) } else { line.split(|it: char| !it.is_alphabetic()).any(|it| it == name) }
}

#[test]
fn a_client_is_named_only_in_its_folder_and_the_registry() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let registry = root.join("hooks/src/clients/mod.rs");
    let all = ["hooks/src", "engine/src", "fuzz/fuzz_targets"].map(|folder| sources(&root.join(folder))).concat();
    let mut strays = Vec::new();
    for client in ALL {
        let declaration = format!("name: \"{}\",", client.name);
        let folder = all.iter().find(|(_, text)| text.contains(&declaration)).unwrap().0.parent().unwrap();
        assert_eq!(folder.parent(), registry.parent());
        for (path, text) in all.iter().filter(|(path, _)| !path.starts_with(folder) && *path != registry) {
            let lines = text.lines().filter(|line| names(line, client.name));
            strays.extend(lines.map(|line| format!("{}: {line}", path.display())));
        }
    }
    assert!(strays.is_empty(), "{}", strays.join("\n"));
}

/// For a file in `assets` that follows from the registry. `UPDATE_ASSETS=1 cargo test` writes it anew.
pub fn assert_asset_is_current(name: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(name);
    if std::env::var_os("UPDATE_ASSETS").is_some() {
        fs::write(&path, expected).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == expected, "assets/{name} is stale; run with UPDATE_ASSETS=1");
}
