//! What a program prints, for the few whose output follows from their arguments.

use super::Resolver;
use crate::options::Runs;
use crate::paths;
use crate::shell::escapes;
use crate::shell::invocation::Invocation;
use crate::shell::value::{UNKNOWN, Value};

/// Stands for the id of a commit made by `git commit-tree`, which runs no hooks.
pub const UNHOOKED_COMMIT: &str = "\u{FDD0}commit-tree";
/// Stands for the name of what `mktemp` makes.
pub const TEMPORARY_NAME: &str = "tmp.\u{FDD0}";
/// Stands for the patch of the uncommitted changes.
pub const WORKING_TREE_DIFF: &str = "\u{FDD0}diff";
/// Stands for the name of the branch that is checked out.
pub const CURRENT_BRANCH: &str = "\u{FDD0}branch";
/// Stands for whatever curl or wget fetched.
pub const DOWNLOAD: &str = "\u{FDD0}download";

impl Resolver<'_> {
    pub(super) fn write_output(&mut self, invocation: &Invocation) {
        let arguments = &invocation.arguments;
        if invocation.program == "tee" {
            let content = invocation.input.as_deref().map_or("", |input| &input.text);
            for path in &arguments.operands {
                self.store_file(&invocation.folder, &path.text, content, arguments.has("--append"));
            }
        }
        if self.captures.is_empty() || arguments.grammar.silent || arguments.grammar.runs == Some(Runs::Find) {
            return;
        }
        let output = match &*invocation.program {
            "echo" => echo(&invocation.words[1..]),
            "print" => print(invocation),
            "printf" if !arguments.has("-v") => printf(&invocation.words[1..]),
            "cat" if arguments.options.is_empty() => self.concatenation(invocation),
            "tee" => invocation.input.as_deref().map_or_else(Value::unknown, Value::detached),
            _ => {
                let mut line = self.line(invocation).unwrap_or_else(Value::unknown);
                line.text.push('\n');
                line
            }
        };
        self.emit(&output);
    }

    fn concatenation(&self, cat: &Invocation) -> Value {
        let standard_input = ["-".into()];
        let paths = if cat.arguments.operands.is_empty() { &standard_input[..] } else { &cat.arguments.operands };
        let read = |path: &Value| {
            if path.text == "-" { cat.input.clone() } else { self.written_file(&cat.folder, &path.text) }
        };
        let mut output = Value::default();
        for path in paths {
            output.append(read(path).as_deref().unwrap_or(&Value::unknown()));
            if output.text.len() > crate::limits::EXPANDED_BYTES {
                break;
            }
        }
        output
    }

    fn line(&self, invocation: &Invocation) -> Option<Value> {
        let arguments = &invocation.arguments;
        let first = arguments.operands.first();
        Some(match &*invocation.program {
            "pwd" => invocation.folder.as_str().into(),
            "dirname" => paths::parent(first?.known()?).into(),
            "basename" if arguments.operands.len() == 1 && !first?.is_glob => paths::file_name(first?.known()?).into(),
            "realpath" | "readlink" => first?.with_text(paths::absolute(&invocation.folder, &first?.text)),
            "cygpath" | "wslpath" if arguments.has("-w -m --windows --mixed") => first?.detached(),
            "cygpath" | "wslpath" => self.windows_path(first?, &invocation.folder),
            "which" | "command" => format!("/{UNKNOWN}/bin/{}", paths::file_name(&first?.text)).into(),
            "curl" | "wget" => DOWNLOAD.into(),
            "yes" => first.map_or("y".into(), Value::detached),
            "ls" if arguments.operands.is_empty() && !arguments.has("-l") => Value::glob("*".to_owned()),
            "ls" if arguments.has("-d") || (first?.is_glob && arguments.options.is_empty()) => {
                Value::joined(&arguments.operands, "\n").detached()
            }
            "mktemp" => match arguments
                .value("-p --tmpdir")
                .map(|folder| &*folder.text)
                .or(first.map(|template| paths::parent(&template.text)))
            {
                Some(folder)
                    if !arguments.has("-t")
                        && (arguments.value("--tmpdir").is_some() || !arguments.has("--tmpdir")) =>
                {
                    format!("{folder}/{TEMPORARY_NAME}").into()
                }
                _ => format!("/tmp/{TEMPORARY_NAME}").into(),
            },
            "git" => return self.git_line(invocation),
            _ => return None,
        })
    }

    fn git_line(&self, git: &Invocation) -> Option<Value> {
        let (arguments, project) = (&git.arguments, self.host.project());
        let in_project = !git.remote && paths::is_within(&git.folder, project);
        let root = if in_project { project.to_owned() } else { format!("/{UNKNOWN}") };
        let path = arguments.operands.first().map_or("", |operand| &operand.text);
        Some(match arguments.subcommand() {
            "rev-parse" if arguments.has("--show-toplevel") => root.into(),
            "rev-parse" if arguments.has("--git-dir --git-common-dir --absolute-git-dir --git-path") => {
                paths::absolute(&format!("{root}/.git"), path).into()
            }
            "config" if arguments.operands.last()?.text.eq_ignore_ascii_case("core.hooksPath") => {
                format!("{root}/.git/hooks").into()
            }
            "commit-tree" => UNHOOKED_COMMIT.into(),
            "branch" if arguments.has("--show-current") => CURRENT_BRANCH.into(),
            "rev-parse" if path == "HEAD" && arguments.has("--abbrev-ref") => CURRENT_BRANCH.into(),
            "symbolic-ref" if path == "HEAD" => CURRENT_BRANCH.into(),
            "ls-files" if path.is_empty() && arguments.options.iter().all(|option| option.is_any("-z")) => {
                Value::glob("./*".to_owned())
            }
            "ls-files" if arguments.has("-o --others") && !arguments.has("-i --ignored") => {
                Value::glob(format!("./{path}/[!.]*"))
            }
            "diff"
                if arguments.options.is_empty()
                    && arguments.operands.iter().all(|operand| !operand.text.contains("..")) =>
            {
                WORKING_TREE_DIFF.into()
            }
            "ls-files" => format!("./{UNKNOWN}").into(),
            "diff" if arguments.has("--name-only") => format!("./{UNKNOWN}").into(),
            _ => return None,
        })
    }
}

/// The flags of `echo`, and the words that it prints.
pub fn split_echo_flags(words: &[Value]) -> (&[Value], &[Value]) {
    let is_flag = |word: &&Value| {
        word.text
            .strip_prefix('-')
            .is_some_and(|letters| !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter)))
    };
    words.split_at(words.iter().take_while(is_flag).count())
}

fn echo(words: &[Value]) -> Value {
    let (flags, text) = split_echo_flags(words);
    let has = |letter| flags.iter().any(|flag| flag.text.contains(letter));
    let mut output = Value::joined(text, " ");
    if has('e') {
        output = unescaped(&output);
    }
    if !has('n') {
        output.text.push('\n');
    }
    output
}

/// Zsh's `print`.
fn print(print: &Invocation) -> Value {
    let arguments = &print.arguments;
    let end = if arguments.has("-N") { "\0" } else { "\n" };
    let joined = Value::joined(&arguments.operands, if arguments.has("-l -N") { end } else { " " });
    let mut output = if arguments.has("-r") { joined } else { unescaped(&joined) };
    output.text.push_str(if arguments.has("-n") { "" } else { end });
    output
}

fn unescaped(value: &Value) -> Value {
    let (mut output, mut copied) = (Value::default(), 0);
    for (at, _) in value.text.match_indices('\\') {
        if at >= copied
            && let Some((character, length)) = escapes::decode_bytes(&value.text.as_bytes()[at..])
        {
            output.append(&value.slice(copied..at));
            output.text.push(character);
            copied = at + length;
        }
    }
    output.append(&value.tail(copied));
    output
}

pub(super) fn printf(words: &[Value]) -> Value {
    let mut rest = if words.first().is_some_and(|first| first.text == "--") { &words[1..] } else { words };
    let Some(format) = rest.split_off_first().map(unescaped) else { return Value::default() };
    let mut output = Value::default();
    // The format is used again for as long as it consumes arguments.
    loop {
        let (unused, mut copied) = (rest.len(), 0);
        while let Some(percent) = format.text[copied..].find('%').map(|offset| copied + offset) {
            output.append(&format.slice(copied..percent));
            let directive = &format.text[percent + 1..];
            let length = directive
                .find(|letter: char| letter.is_ascii_alphabetic() || letter == '%')
                .map_or(directive.len(), |at| at + 1);
            let mut argument = || rest.split_off_first().cloned().unwrap_or_default();
            output.append(&match &directive[..length] {
                "%" => "%".into(),
                "s" | "d" => argument(),
                "b" => unescaped(&argument()),
                "q" => shell_words::quote(&argument().text).into_owned().into(),
                _ => argument().with_text(UNKNOWN),
            });
            copied = percent + 1 + length;
        }
        output.append(&format.tail(copied));
        if rest.is_empty() || rest.len() == unused || output.text.len() > crate::limits::EXPANDED_BYTES {
            return output;
        }
    }
}
