//! The invariants, on seeded jumbles of shell syntax.

use crate::{invariants, jumble};

/// Tries `holds` on `count` scripts, each one of `frames` with jumbles in its gaps. Returns how often it said true.
fn on_jumbles(frames: &[&str], count: usize, holds: fn(&str) -> bool) -> usize {
    on_jumbles_of(include_str!("syntax.json"), frames, count, holds)
}

fn on_jumbles_of(pieces: &str, frames: &[&str], count: usize, holds: fn(&str) -> bool) -> usize {
    let pieces: Vec<String> = serde_json::from_str(pieces).unwrap();
    let pieces: Vec<&str> = pieces.iter().map(String::as_str).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut script = |frame: &str| {
        let longest = 14 / frame.matches('…').count();
        let mut parts = frame.split('…').map(str::to_owned).collect::<Vec<_>>();
        for part in &mut parts[1..] {
            let length = rng.usize(..longest);
            part.insert_str(0, &jumble(&mut rng, &pieces, length));
        }
        parts.concat()
    };
    let scripts = frames.iter().cycle().take(count).map(|frame| script(frame));
    scripts.filter(|script| std::panic::catch_unwind(|| holds(script)).unwrap_or_else(|_| panic!("{script:?}"))).count()
}

#[test]
fn no_jumble_of_shell_syntax_panics() {
    let judged = on_jumbles(&["…"], 60_000, invariants::is_judged);
    assert!(judged > 10_000, "only {judged} jumbles got past the parser");
}

#[test]
fn no_jumble_of_powershell_or_cmd_panics() {
    let frames = ["…", "…Remove-Item …", "gci … | …", "cmd /c …", "for … in (…) do …", "…npm install…"];
    let judged = on_jumbles_of(include_str!("powershell.json"), &frames, 20_000, invariants::is_judged_on_windows);
    assert!(judged > 5000, "only {judged} jumbles got past the parser");
}

#[test]
fn a_rewrite_never_changes_the_shell_structure() {
    let frames = [
        "…echo … Claude …",
        "…git commit -m …Claude…",
        "git commit -m \"… Claude …\"…",
        "git commit -m \"$(cat <<E\n… Claude …\nCo-Authored-By: Claude <noreply@anthropic.com>\n…E\n)\"",
        "bash -c '…git commit -m \"Claude …\" …'",
        "eval \"…echo Claude…; npm ci…\"",
        "…npm …install …",
        "a=`…npx … `…",
    ];
    let rewritten = on_jumbles(&frames, 30_000, invariants::keeps_its_structure);
    assert!(rewritten > 5000, "only {rewritten} jumbles were rewritten");
}

#[test]
fn text_changes_only_where_a_term_matches() {
    let replaced =
        on_jumbles(&["…", "… Claude …"], 20_000, |text| invariants::keeps_other_bytes(text.as_bytes()));
    assert!((5000..15_000).contains(&replaced), "{replaced} jumbles had a term");
    let mut rng = fastrand::Rng::with_seed(2);
    for length in 0..2000 {
        let bytes: Vec<u8> = (0..length).map(|_| rng.u8(..)).collect();
        assert!(!invariants::keeps_other_bytes(&bytes));
    }
}
