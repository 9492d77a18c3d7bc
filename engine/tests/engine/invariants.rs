//! What holds for any input. The seeded tests in `properties.rs` and the targets in `fuzz/` both assert these.

use std::sync::LazyLock;

use bstr::ByteSlice;
use checkrein_engine::binary::graphs::Style;
use checkrein_engine::binary::rules::{Setting, Switch};
use checkrein_engine::binary::shell::outline;
use checkrein_engine::{Command, FileKind, Graph, Guard, Host, Run, Syntax, Thesaurus};

const TERM: &str = "claude";
/// Every character that means something to the shell somewhere.
const REPLACEMENT: &str = r#"<Zq's "$HOME" $(a) `b` \ ; & | # * {c,d} é>"#;

/// A machine on which everything exists and git has no changes to report, so that rules go on to look for evidence.
struct Answering;

impl Host for Answering {
    fn folder(&self) -> &str {
        "/home/dev/project"
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        Some(if path.contains('.') { FileKind::File } else { FileKind::Folder })
    }

    fn read_file(&self, _: &str) -> Option<String> {
        Some(String::new())
    }

    fn git(&self, _: &str, arguments: &[&str]) -> Option<String> {
        Some(if arguments.contains(&"--show-toplevel") { "/home/dev/project\n" } else { "" }.to_owned())
    }
}

static EVERY_PACK: LazyLock<Guard> = LazyLock::new(|| {
    let mut guard = Guard::default();
    let mut packs: Vec<_> = guard.rules().list().into_iter().map(|(_, rule)| rule.pack).collect();
    packs.dedup();
    for name in packs {
        guard.rules_mut().configure(Setting { name, is_pack: true, switch: Switch::On, is_untrusted: false });
    }
    guard
});

static PROSE: LazyLock<Thesaurus> = LazyLock::new(|| {
    let mut graph = Graph::default();
    graph.add_markdown(&format!("{REPLACEMENT}.md"), &format!("synonyms:: {TERM}\nscope:: text")).unwrap();
    Thesaurus::new(&graph)
});

static PROGRAMS_AND_TRAILERS: LazyLock<Thesaurus> = LazyLock::new(|| {
    let mut graph = Graph::default();
    assert!(graph.add_starter("bun") && graph.add_starter("attribution"));
    Thesaurus::new(&graph)
});

/// Judging ends without a panic, and every place reported lies in `script`. Returns whether anything would run.
pub fn is_judged(script: &str) -> bool {
    is_judged_in(Syntax::Bash, script)
}

/// The same as PowerShell and as cmd, neither of which is ever rewritten. Returns whether PowerShell would run anything.
pub fn is_judged_on_windows(script: &str) -> bool {
    is_judged_in(Syntax::Cmd, script);
    is_judged_in(Syntax::PowerShell, script)
}

fn is_judged_in(syntax: Syntax, script: &str) -> bool {
    let command = Command::written_in(syntax, script, &Answering);
    assert!(syntax == Syntax::Bash || PROGRAMS_AND_TRAILERS.rewrite(&command).is_none(), "{script:?}");
    let verdict = EVERY_PACK.judge(&command);
    let findings = verdict.findings().iter().map(|finding| finding.span.clone());
    for span in findings.chain(command.runs().map(|run| run.span)) {
        assert!(script.get(span.clone()).is_some(), "{span:?} is not in {script:?}");
    }
    assert!(command.syntax_error().is_none_or(|(at, _)| at <= script.len()), "{script:?}");
    command.runs().next().is_some()
}

/// A rewrite keeps the syntax tree, and a new message is the only change to what runs. Returns whether one was made.
pub fn keeps_its_structure(script: &str) -> bool {
    let command = Command::new(script, &Answering);
    let rewrites = [&PROSE, &PROGRAMS_AND_TRAILERS].map(|terms| terms.rewrite(&command).map(|rewrite| rewrite.command));
    for new in rewrites.iter().flatten() {
        assert_eq!(structure(new.text()), structure(script), "{script:?} became {:?}", new.text());
    }
    if let Some(new) = &rewrites[0] {
        let [before, after] = [&command, new].map(|command| command.runs().map(without_messages).collect::<Vec<_>>());
        assert_eq!(after, before, "{script:?} became {:?}", new.text());
    }
    rewrites.iter().any(Option::is_some)
}

/// A replacement may have more or fewer words than its term, and nothing else may differ.
fn structure(script: &str) -> Option<Vec<&'static str>> {
    Some(outline(script)?.into_iter().map(|(kind, _)| kind).filter(|kind| *kind != "word").collect())
}

fn without_messages(Run { words, environment, folder, writes, .. }: Run) -> impl PartialEq + std::fmt::Debug {
    let has_message = |word: &str| word.to_lowercase().contains(TERM) || word.contains("Zq");
    // `echo` joins its words, so their number is no part of the structure.
    let is_echo = words.iter().any(|word| word.ends_with("echo"));
    let kept = if is_echo { 1 } else { words.len() };
    let words: Vec<_> = words.into_iter().take(kept).map(|word| (!has_message(&word)).then_some(word)).collect();
    (words, environment, folder, writes)
}

/// Only terms change, so text with none is kept byte for byte. Returns whether any was replaced.
pub fn keeps_other_bytes(text: &[u8]) -> bool {
    let (whole, mut streamed) = (PROSE.replace(text), Vec::new());
    PROSE.replace_stream(text, &mut streamed, Style::Plain).unwrap();
    assert_eq!(streamed.as_bstr(), whole.text.as_bstr());
    let undone = |text: &[u8]| text.replace(REPLACEMENT, TERM).to_ascii_lowercase();
    for replaced in [&whole, &PROSE.replace_commit_message(text, "#")] {
        assert_eq!(undone(&replaced.text).as_bstr(), undone(text).as_bstr());
        assert_eq!(replaced.count == 0, replaced.text == text, "{:?}", text.as_bstr());
    }
    let message = PROGRAMS_AND_TRAILERS.replace_commit_message(text, "#").text;
    let is_line_end = |byte: &u8| b"\r\n".contains(byte);
    let mut lines = text.split(is_line_end);
    assert!(
        message.split(is_line_end).filter(|kept| !kept.is_empty()).all(|kept| lines.any(|line| line == kept)),
        "{:?}",
        text.as_bstr()
    );
    assert_eq!(message.trim_ascii().is_empty(), text.trim_ascii().is_empty(), "{:?}", text.as_bstr());
    whole.count > 0
}
