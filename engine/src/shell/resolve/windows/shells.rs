//! The command lines of `pwsh`, `powershell` and `cmd` themselves.

use super::command_line;
use crate::options::Dialect;
use crate::paths;
use crate::shell::invocation::Invocation;
use crate::shell::resolve::child::Child;
use crate::shell::resolve::{Context, Resolved, Resolver};
use crate::shell::value::Value;

#[derive(Clone, Copy)]
enum Startup {
    Command,
    Encoded,
    File,
    Folder,
    /// Takes a value that is nothing to us.
    Setting,
}

/// Each option, the shortest start of it that will do, and its other name.
const OPTIONS: [(&str, &str, &str, Startup); 13] = [
    ("command", "c", "", Startup::Command),
    ("commandwithargs", "commandw", "cwa", Startup::Command),
    ("encodedcommand", "e", "ec", Startup::Encoded),
    ("file", "f", "", Startup::File),
    ("workingdirectory", "wo", "wd", Startup::Folder),
    ("executionpolicy", "ex", "ep", Startup::Setting),
    ("windowstyle", "w", "", Startup::Setting),
    ("inputformat", "inp", "if", Startup::Setting),
    ("outputformat", "o", "of", Startup::Setting),
    ("version", "v", "", Startup::Setting),
    ("configurationname", "config", "", Startup::Setting),
    ("settingsfile", "settings", "", Startup::Setting),
    ("psconsolefile", "psc", "", Startup::Setting),
];

/// The name in lower case, if `word` is an option. Git Bash needs the slash doubled.
fn option_name(word: &str) -> Option<String> {
    let name = word.trim_start_matches(['-', '/']);
    let is_option = !name.is_empty() && name.len() < word.len() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_option.then(|| name.to_ascii_lowercase())
}

impl Resolver<'_> {
    pub(in crate::shell::resolve) fn follow_powershell(
        &mut self,
        host: &Invocation,
        context: &Context,
    ) -> Resolved<()> {
        let (mut rest, mut child) = (&host.words[1..], Child::by(host, Vec::new()));
        // What stands with no option before it is a command to Windows PowerShell, and a file to later versions.
        let mut kind = if host.program == "powershell" { Startup::Command } else { Startup::File };
        while let Some(name) = rest.first().and_then(|word| option_name(&word.text)) {
            rest = &rest[1..];
            let fits = |(whole, least, other, _): &&(&str, &str, &str, Startup)| {
                name == *other || (whole.starts_with(&name) && name.starts_with(least))
            };
            match OPTIONS.iter().find(fits).map(|(.., kind)| *kind) {
                None => {}
                Some(Startup::Setting) => drop(rest.split_off_first()),
                Some(Startup::Folder) => {
                    let folder = rest.split_off_first().map(|folder| self.windows_path(folder, &child.folder));
                    child.folder = paths::absolute(&child.folder, &folder.unwrap_or_default().text);
                }
                Some(given) => {
                    kind = given;
                    break;
                }
            }
        }
        let script = match (kind, rest) {
            (_, []) => context.input.as_deref().cloned(),
            (_, [dash, ..]) if dash.text == "-" => context.input.as_deref().cloned(),
            (Startup::Encoded, [encoded, ..]) => decoded(&encoded.text).map(Value::from),
            (Startup::File, [path, arguments @ ..]) => {
                child.words = arguments.to_vec();
                self.script_file(&child.folder, &self.windows_path(path, &child.folder).text, context)
            }
            _ => Some(Value::joined(rest, " ")),
        };
        let context = Context { dialect: Some(Dialect::Powershell), ..context.without_input() };
        script.map_or(Ok(()), |script| self.run_file(script, child.into_shell(), &context))
    }

    pub(in crate::shell::resolve) fn follow_cmd(&mut self, cmd: &Invocation, context: &Context) -> Resolved<()> {
        let line = command_line::joined(cmd.words[1..].iter().map(|word| &*word.text));
        let starts_command =
            |at: &usize| matches!(line.as_bytes().get(at + 1), Some(b'c' | b'C' | b'k' | b'K' | b'r' | b'R'));
        let (script, context) = match line.match_indices('/').map(|(at, _)| at).find(starts_command) {
            Some(at) => {
                let script = command_line::without_outer_quotes(line[at + 2..].trim_start());
                (Some(as_typed(script, &cmd.words[1..])), context.clone())
            }
            None => (context.input.as_deref().map(Value::detached), context.without_input()),
        };
        let (shell, context) =
            (Child::by(cmd, Vec::new()).into_shell(), Context { dialect: Some(Dialect::Cmd), ..context });
        let Some(script) = script else { return Ok(()) };
        // Bash takes the backslash out of `\"`, and what starts cmd from there puts it back.
        let escaped =
            context.script.text.contains("\\\"").then(|| command_line::with_escaped_path(&script.text)).flatten();
        let mut readings = [script].into_iter().chain(escaped.map(Value::from));
        readings.try_for_each(|script| self.run_file(script, shell.clone(), &context))
    }
}

/// `script` with its links back to `words`, if it stands in them as it is. Gates need those to follow its order.
fn as_typed(script: String, words: &[Value]) -> Value {
    let typed = Value::joined(words, " ");
    typed.text.rfind(&script).map_or_else(|| script.as_str().into(), |at| typed.slice(at..at + script.len()))
}

/// The text whose UTF-16 is `base64`.
fn decoded(base64: &str) -> Option<String> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut bytes, mut pending, mut bits) = (Vec::new(), 0_usize, 0);
    for digit in base64.bytes().filter(|byte| *byte != b'=' && !byte.is_ascii_whitespace()) {
        pending = (pending << 6 | DIGITS.iter().position(|known| *known == digit)?) & 0xffff;
        bits += 6;
        if bits >= 8 {
            bits -= 8;
            bytes.push((pending >> bits) as u8);
        }
    }
    let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
    Some(String::from_utf16_lossy(&units))
}
