use std::fs;
use std::path::{Path, PathBuf};

use checkrein_engine::{Action, FileOperation};

use super::ALL;
use super::tools::recorded_call;
use crate::json::Object;

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "rs" => vec![(path.clone(), fs::read_to_string(path).unwrap())],
        _ if path.is_dir() => sources(&path),
        _ => Vec::new(),
    };
    paths.flat_map(read).collect()
}

/// Names that code and comments also use in their ordinary sense.
const ORDINARY_WORDS: [&str; 1] = ["cursor"];

fn names(line: &str, name: &str) -> bool {
    let has_word = |text: &str, word: &str| text.split(|it: char| !it.is_alphabetic()).any(|it| it == word);
    if ORDINARY_WORDS.contains(&name) {
        // As the key of a JSON object, it is the word.
        let (line, capitals) = (line.replace(&format!("\"{name}\":"), ""), name.to_uppercase());
        // As a value, a folder, a module or a variable of the environment, or as a proper name in a comment or a text.
        let spellings = [
            format!("\"{name}\""),
            format!("\".{name}"),
            format!("/.{name}"),
            format!("{name}::"),
            format!("\"{capitals}_"),
        ];
        let mut prose = line.split('"').skip(1).step_by(2).chain(line.split_once("//").map(|(_, comment)| comment));
        let title = [&capitals[..1], &name[1..]].concat();
        spellings.iter().any(|spelling| line.contains(spelling)) || prose.any(|text| has_word(text, &title))
    } else if name.len() <= 3 {
        // "api" and "compile" hold two such names.
        has_word(&line.to_lowercase(), name)
    } else {
        line.to_lowercase().contains(name)
    }
}

fn all_sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut all = ["hooks/src", "engine/src", "fuzz/fuzz_targets"].map(|folder| sources(&root.join(folder))).concat();
    all.retain(|(path, _)| !path.ends_with(file!()));
    all
}

#[test]
fn an_ordinary_word_counts_only_where_it_is_a_name() {
    for line in ["name == \"cursor\"", "join(\".cursor\")", "cursor::CLIENT", "var(\"CURSOR_HOME\")", "// For Cursor."]
    {
        assert!(names(line, "cursor"), "{line}");
    }
    for line in [
        "let cursor = io::Cursor::new(\"a\");",
        "self.cursor += 1; // Moves the cursor.",
        "HIDE_CURSOR",
        "json!({ \"cursor\": next })",
    ] {
        assert!(!names(line, "cursor"), "{line}");
    }
}

#[test]
fn a_client_is_named_only_in_its_folder_and_the_registry() {
    let registry = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/clients/mod.rs");
    let all = all_sources();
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

#[test]
fn reads_fetches_and_mcp_calls_are_decoded() {
    let read = Action::Files(vec![FileOperation::Read { path: "a".into() }]);
    let fetch = Action::Fetch { url: "https://a.example".into() };
    let mcp = Action::Mcp { server: "notes".into(), tool: "add_note".into() };
    for (client, name, input, action) in [
        ("claude", "Read", r#"{"file_path":"a"}"#, &read),
        ("claude", "Read", r#"{"file_path":1}"#, &Action::Other),
        ("claude", "WebFetch", r#"{"url":"https://a.example"}"#, &fetch),
        ("claude", "mcp__notes__add_note", "{}", &mcp),
        ("claude", "mcp__notes", "{}", &Action::Other),
        ("codex", "view_image", r#"{"path":"a"}"#, &read),
        ("codex", "mcp__notes__add_note", "{}", &mcp),
        ("gemini", "read_file", r#"{"file_path":"a"}"#, &read),
        ("gemini", "read_file", r#"{"absolute_path":"a"}"#, &read),
        ("gemini", "web_fetch", r#"{"prompt":"Sum up https://a.example for me"}"#, &fetch),
        ("gemini", "mcp_notes_add_note", "{}", &mcp),
        ("opencode", "read", r#"{"filePath":"a"}"#, &read),
        ("opencode", "webfetch", r#"{"url":"https://a.example"}"#, &fetch),
        ("opencode", "notes_add_note", "{}", &mcp),
        ("opencode", "apply_patch", "{}", &Action::Other),
        ("pi", "read", r#"{"path":"a"}"#, &read),
        ("pi", "mcp__notes__add_note", "{}", &mcp),
    ] {
        let (client, input) = (ALL.iter().find(|it| it.name == client).unwrap(), Object::parse(input).unwrap());
        assert_eq!(&recorded_call(client.tools, name, &input).action, action, "{name}");
    }
}

/// For a file in `assets` that follows from the registry. `UPDATE_ASSETS=1 cargo test` writes it anew.
pub fn assert_asset_is_current(name: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(name);
    if std::env::var_os("UPDATE_ASSETS").is_some() {
        fs::write(&path, expected).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == expected, "assets/{name} is stale; run with UPDATE_ASSETS=1");
}
