//! Arguments that are paths in Windows' spelling.

use crate::host::FileKind;
use crate::options::{Files, Grammar, Runs};
use crate::shell::resolve::{Context, Resolver};
use crate::shell::value::Value;
use crate::{paths, windows_paths};

impl Resolver<'_> {
    /// The engine's form of a path that is given to one of Windows' own commands. Those match wildcards themselves.
    pub(in crate::shell::resolve) fn windows_path(&self, path: &Value, folder: &str) -> Value {
        let mut text = windows_paths::on_host(&path.text, folder, self.host);
        let is_placed =
            windows_paths::root_of(&text).is_some() || ["/tmp", "/dev"].iter().any(|it| paths::is_within(&text, it));
        if self.host.is_windows() && text.starts_with('/') && !is_placed {
            // Only to Git Bash is `/Windows` not on the current drive.
            text = windows_paths::on_host(&format!("\\{}", text.trim_start_matches('/')), folder, self.host);
        }
        // This old pattern also takes names with no dot.
        if paths::file_name(&text) == "*.*" {
            text.truncate(text.trim_end_matches('/').len() - 2);
        }
        // Windows drops the dots and blanks at the end of a name.
        let name = paths::file_name(&text);
        if !name.trim_end_matches(['.', ' ']).is_empty() && !name.contains('*') && !path.text.starts_with(r"\\?\") {
            text.truncate(text.trim_end_matches(['.', ' ']).len());
        }
        Value { is_glob: path.is_glob || text.contains(['*', '?']), ..path.with_text(text) }
    }

    /// Respells those of `program`'s arguments that are Windows paths.
    pub(in crate::shell::resolve) fn respell_paths(
        &self,
        program: &str,
        words: &mut [Value],
        folder: &str,
        context: &Context,
    ) {
        let is_suspect = |word: &Value| matches!(word.text.as_bytes(), [b'\\', ..] | [_, b':', ..]);
        if !(context.is_windows_shell() || self.host.is_windows() || words.iter().any(is_suspect)) {
            return;
        }
        let grammar = Grammar::of_program(program).unwrap_or_default();
        if grammar.slash_options || matches!(grammar.runs, Some(Runs::Shell | Runs::Powershell | Runs::Cmd)) {
            return;
        }
        let takes_only_paths = grammar.creates
            || matches!(program, "cd" | "pushd")
            || grammar.files.is_some_and(|files| !matches!(files, Files::Sync | Files::Edit | Files::Output));
        // To rsync and scp, `h:/srv` is on the machine `h`.
        let names_machines = matches!(program, "rsync" | "scp") && !self.host.is_windows();
        for word in words.iter_mut().filter(|word| !names_machines || word.text.contains('\\')) {
            self.respell_path(word, takes_only_paths, folder, context);
        }
    }

    /// Without `is_path`, the word may as well be a pattern or prose.
    pub(in crate::shell::resolve) fn respell_path(
        &self,
        word: &mut Value,
        is_path: bool,
        folder: &str,
        context: &Context,
    ) {
        let text = &*word.text;
        let is_whole = windows_paths::is_whole_path(text);
        let applies = if context.is_windows_shell() {
            is_path || windows_paths::is_plainly_path(text)
        } else if self.host.is_windows() {
            is_path || is_whole || windows_paths::root_of(text).is_some()
        } else {
            // Elsewhere a backslash is a character like any other, and an agent does make files such as `C:\out`.
            let is_root = text.starts_with('\\') && text.trim_start_matches('\\').trim_end_matches('*').is_empty();
            let is_there =
                || self.host.file_kind(&paths::absolute(folder, text)).is_some_and(|it| it != FileKind::Missing);
            (is_whole || (is_path && is_root)) && !is_there()
        };
        let respelled = applies.then(|| windows_paths::on_host(text, folder, self.host));
        if let Some(respelled) = respelled.filter(|respelled| respelled != text) {
            *word = word.with_text(respelled);
        }
    }
}
