//! Turns `rules/` into lookup tables, so that the hook parses no TOML of its own at run time.

#![allow(dead_code, unused_imports, reason = "the library's modules are borrowed whole")]

use std::collections::BTreeSet;
use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/problem.rs"]
mod problem;
#[path = "src/table.rs"]
mod table;
#[path = "src/rules"]
mod rules {
    mod condition;
    mod example;
    pub mod format;
    pub mod index;
    pub mod pack;
    pub mod prefilter;
    mod steps;
    mod values;
}

#[path = "src/stop"]
mod stop {
    pub mod phrases;
    mod signal;
    mod words;
}

type Built<T> = Result<T, Box<dyn Error>>;

fn main() -> Built<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["rules", "kg", "src"] {
        println!("cargo::rerun-if-changed={folder}");
        hash_tree(Path::new(folder), &mut hasher)?;
    }
    // Names this build, so that no cache compiled by another is ever used.
    println!("cargo::rustc-env=CHECKREIN_BUILD={:016x}", hasher.finish());
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("programs.table"), programs("rules/programs")?)?;
    fs::write(out.join("cmdlets.table"), programs("rules/powershell")?)?;
    fs::write(out.join("rules.table"), rules()?)?;
    fs::write(out.join("starters.table"), starters()?)?;
    fs::write(out.join("phrases.fst"), phrases()?)?;
    fs::write(out.join("names.rs"), names()?)?;
    let (words, programs) = secrets()?;
    fs::write(out.join("secrets.rs"), words)?;
    fs::write(out.join("secrets.table"), programs)?;
    Ok(())
}

fn entries(folder: impl AsRef<Path>) -> Built<Vec<(String, PathBuf)>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Built<Vec<_>>>()?;
    paths.sort();
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(paths.into_iter().map(|path| (stem(&path), path)).collect())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> Built<()> {
    if path.is_dir() {
        return entries(path)?.iter().try_for_each(|(_, child)| hash_tree(child, hasher));
    }
    (path, fs::read(path)?).hash(hasher);
    Ok(())
}

fn programs(folder: &str) -> Built<String> {
    let mut rows = Vec::new();
    for (_, path) in entries(folder)? {
        for (name, grammar) in fs::read_to_string(path)?.parse::<toml::Table>()? {
            let toml::Value::Table(mut grammar) = grammar else { return Err(format!("{name} is not a table").into()) };
            let mut names = match grammar.remove("also") {
                Some(toml::Value::String(names)) => names.split_whitespace().map(str::to_owned).collect(),
                Some(names) => names.try_into()?,
                None => Vec::new(),
            };
            names.push(name);
            for (_, value) in grammar.iter_mut() {
                if let toml::Value::String(text) = value {
                    *text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                }
            }
            let json = serde_json::to_string(&grammar)?;
            rows.extend(names.into_iter().map(|name| (name, json.clone())));
        }
    }
    Ok(table::build(rows))
}

fn rules() -> Built<String> {
    let mut rows = Vec::new();
    for (name, path) in entries("rules/packs")? {
        let (rules, problems) = rules::pack::read(
            &name,
            &fs::read_to_string(&path)?,
            &rules::pack::Validator { condition: |_| Ok(()), steps: |_| Ok(()) },
        );
        if let Some(problem) = problems.first() {
            return Err(format!("{}: {problem}", path.display()).into());
        }
        rows.extend(rules.iter().flat_map(rules::index::rows));
    }
    Ok(table::build(rows))
}

fn phrases() -> Built<Vec<u8>> {
    let mut keys = BTreeSet::new();
    for (_, path) in entries("rules/stop")? {
        keys.append(&mut stop::phrases::keys(toml::from_str(&fs::read_to_string(path)?)?)?);
    }
    Ok(fst::Set::from_iter(keys)?.into_fst().into_inner())
}

fn names() -> Built<String> {
    let mut code = String::from("pub const PLACES: &[Place] = &[\n");
    for (name, place) in fs::read_to_string("rules/places.toml")?.parse::<toml::Table>()? {
        let [variable, usual, below] = ["variable", "usual", "below"].map(|key| place[key].as_str().unwrap_or(""));
        code +=
            &format!("Place {{ name: \"{{{name}}}\", variable: {variable:?}, usual: {usual:?}, below: {below:?} }},\n");
    }
    code += "];\n";
    for (list, names) in fs::read_to_string("rules/names.toml")?.parse::<toml::Table>()? {
        let names: Vec<_> = names.as_str().ok_or("a list of names is not text")?.split_whitespace().collect();
        code += &format!("pub const {}: &[&str] = &{names:?};\n", list.to_uppercase());
    }
    Ok(code)
}

/// The lists of words as code, and the programs as a table by their first word.
fn secrets() -> Built<(String, String)> {
    let data = fs::read_to_string("rules/secrets.toml")?.parse::<toml::Table>()?;
    let mut code = String::new();
    for (list, words) in ["names", "values"].iter().filter_map(|section| data[*section].as_table()).flatten() {
        let words: Vec<_> = words.as_str().ok_or("a list of words is not text")?.split_whitespace().collect();
        code += &format!("pub const {}: &[&str] = &{words:?};\n", list.to_uppercase());
    }
    let mut rows = Vec::new();
    for mut program in data["program"].clone().try_into::<Vec<toml::Table>>()? {
        let names: String = program.remove("names").ok_or("a program has no names")?.try_into()?;
        let mut options = Vec::new();
        for key in ["options", "secret", "pairs", "message", "message_file"] {
            let listed = program.get(key).and_then(toml::Value::as_str).unwrap_or("").split_whitespace();
            options.extend(listed.map(|option| format!("{option}{}", if option.ends_with("[=]") { "" } else { "=" })));
        }
        if let Some(toml::Value::String(secret)) = program.get_mut("secret") {
            *secret = secret.replace("[=]", "");
        }
        program.insert("options".into(), options.join(" ").into());
        for name in names.split(',').map(str::trim) {
            let (first, subcommands) = name.split_once(' ').unwrap_or((name, ""));
            rows.push((first.to_owned(), format!("{subcommands}\t{}", serde_json::to_string(&program)?)));
        }
    }
    let first_words: BTreeSet<_> = rows.iter().map(|(word, _)| format!("{word:?}")).collect();
    let pattern = Vec::from_iter(first_words).join(" | ");
    code += &format!("pub fn is_program(word: &str) -> bool {{ matches!(word, {pattern}) }}\n");
    Ok((code, table::build(rows)))
}

fn starters() -> Built<String> {
    let mut rows = Vec::new();
    for (graph, folder) in entries("kg")? {
        for (concept, path) in entries(folder)? {
            rows.push((graph.clone(), serde_json::to_string(&(concept, fs::read_to_string(path)?))?));
        }
    }
    Ok(table::build(rows))
}
