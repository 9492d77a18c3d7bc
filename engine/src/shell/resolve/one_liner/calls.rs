//! Finds the calls in a program that start a process or destroy a file, where their arguments are literal.

use std::collections::BTreeMap;

use super::tokens::Token::{self, Mark, Name, Script, Text};
use crate::options::Language;
use crate::shell::value::UNKNOWN;

/// What a call does, as the shell command that would do the same.
#[derive(Debug, PartialEq)]
pub(super) enum Action {
    Script(String),
    Command(Vec<String>),
}

#[derive(Default)]
pub(super) struct Setting {
    pub folder: Option<String>,
    pub environment: Vec<(String, String)>,
}

#[derive(Clone)]
enum Literal {
    Text(String),
    List(Vec<String>),
}

pub(super) struct Reader<'a> {
    pub language: Language,
    pub tokens: &'a [Token<'a>],
    pub home: &'a str,
    /// The program mentions its language's process module, without which `run` and `exec` mean anything.
    pub imports_processes: bool,
    subprocess_alias: Option<&'a str>,
    variables: BTreeMap<&'a str, Literal>,
}

/// A call is read only this far, which keeps the whole scan linear.
const LONGEST_CALL: usize = 256;

impl<'a> Reader<'a> {
    pub fn new(language: Language, tokens: &'a [Token<'a>], home: &'a str, imports_processes: bool) -> Self {
        let subprocess_alias = tokens.windows(3).find_map(|words| match words {
            [Name("subprocess"), Name("as"), Name(alias)] => Some(*alias),
            _ => None,
        });
        Reader { language, tokens, home, imports_processes, subprocess_alias, variables: BTreeMap::new() }
    }

    /// Each action, with where and how it is told to run.
    pub fn actions(mut self) -> Vec<(Action, Setting)> {
        let mut actions = Vec::new();
        for at in 0..self.tokens.len() {
            let (before, after) = (&self.tokens[..at], &self.tokens[at + 1..self.tokens.len().min(at + LONGEST_CALL)]);
            match (&self.tokens[at], after) {
                (Script(script), _) => actions.push((Action::Script(script.clone()), Setting::default())),
                (Name("$"), [Text(script), ..]) => actions.push((Action::Script(script.clone()), Setting::default())),
                (Name(name), [Mark('='), value @ ..]) => match self.literal(value) {
                    Some((literal, _)) => drop(self.variables.insert(name, literal)),
                    None => drop(self.variables.remove(name)),
                },
                (Name(name), [Mark('('), inside @ ..]) => actions.extend(self.call(name, before, inside)),
                (Name(name), [Text(_), ..]) if matches!(self.language, Language::Perl | Language::Ruby) => {
                    actions.extend(self.call(name, before, after));
                }
                _ => {}
            }
        }
        actions
    }

    fn call(&self, name: &str, before: &[Token<'a>], inside: &[Token<'a>]) -> Option<(Action, Setting)> {
        let mut depth = 0;
        let length = inside.iter().take_while(|token| {
            depth += i32::from(**token == Mark('(')) - i32::from(**token == Mark(')'));
            depth >= 0 && **token != Mark(';')
        });
        let inside = &inside[..length.count()];
        let mut arguments = self.arguments(inside);
        let receiver = match before {
            [.., Name(receiver), Mark('.')] => *receiver,
            _ => "",
        };
        // `Path("x").unlink()` names its file before the call.
        match before {
            [.., Name("Path"), Mark('('), Text(path), Mark(')'), Mark('.')] => {
                arguments.insert(0, Literal::Text(path.clone()))
            }
            _ if matches!(name, "unlink" | "write_text" | "write_bytes")
                && let Some(path) = self.variables.get(receiver) =>
            {
                arguments.insert(0, path.clone())
            }
            _ if matches!(name, "write_text" | "write_bytes") => return None,
            _ => {}
        }
        let on_file = |command: &[&str]| match arguments.first()? {
            Literal::Text(path) => {
                Some(Action::Command(command.iter().map(|word| word.to_string()).chain([path.clone()]).collect()))
            }
            Literal::List(_) => None,
        };
        let action = match name {
            _ if self.starts_process(name, receiver) => process(name, &arguments),
            "rmtree" | "rm_rf" | "rm_r" | "remove_tree" | "remove_dir" => on_file(&["rm", "-rf", "--"]),
            "rmSync" | "rmdirSync" | "rm" if inside.contains(&Name("recursive")) => on_file(&["rm", "-rf", "--"]),
            "unlink" | "unlinkSync" | "rmSync" => on_file(&["rm", "--"]),
            "remove" if receiver == "os" => on_file(&["rm", "--"]),
            "writeFileSync" | "writeFile" | "write_text" | "write_bytes" => on_file(&["tee", "--"]),
            "open" if matches!(arguments.get(1), Some(Literal::Text(mode)) if mode.starts_with('w')) => {
                on_file(&["tee", "--"])
            }
            _ => None,
        }?;
        let option = inside.iter().position(|token| matches!(token, Name("cwd" | "chdir")));
        let folder = option.map(|at| match inside.get(at + 2..).and_then(|value| self.literal(value)) {
            Some((Literal::Text(folder), _)) => folder,
            _ => UNKNOWN.to_string(),
        });
        let variables = inside.iter().position(|token| *token == Name("env")).map_or(&[][..], |at| &inside[at + 1..]);
        let environment = variables.windows(3).filter_map(|pair| match pair {
            [Text(name), Mark(':'), Text(value)] => Some((name.clone(), value.clone())),
            [Name(name), Mark(':' | '='), Text(value)] => Some((name.to_string(), value.clone())),
            _ => None,
        });
        Some((action, Setting { folder, environment: environment.collect() }))
    }

    fn starts_process(&self, name: &str, receiver: &str) -> bool {
        match self.language {
            Language::Python => match name {
                "system" | "popen" | "execvp" | "execv" => true,
                "run" | "call" => {
                    self.imports_processes
                        && (matches!(receiver, "" | "subprocess") || Some(receiver) == self.subprocess_alias)
                }
                _ => {
                    self.imports_processes
                        && matches!(name, "check_call" | "check_output" | "Popen" | "getoutput" | "getstatusoutput")
                }
            },
            Language::Javascript => match name {
                "exec" | "spawn" => self.imports_processes || receiver == "Bun",
                _ => matches!(name, "execSync" | "execFile" | "execFileSync" | "spawnSync" | "execa" | "execaSync"),
            },
            _ => matches!(
                name,
                "system" | "exec" | "spawn" | "popen" | "shell_exec" | "passthru" | "capture2" | "capture3"
            ),
        }
    }

    /// The leading arguments of a call that are literal.
    fn arguments(&self, mut tokens: &[Token<'a>]) -> Vec<Literal> {
        let mut arguments = Vec::new();
        while let Some((literal, rest)) = self.literal(tokens) {
            arguments.push(literal);
            let [Mark(','), next @ ..] = rest else { break };
            tokens = next;
        }
        arguments
    }

    /// The literal that `tokens` start with, and what follows it.
    fn literal<'t>(&self, tokens: &'t [Token<'a>]) -> Option<(Literal, &'t [Token<'a>])> {
        let (mut text, mut rest) = match tokens {
            [Mark('['), items @ ..] => return Some(self.list(items)),
            [Text(text), rest @ ..] => (text.clone(), rest),
            [Name("expanduser" | "expand_path"), Mark('('), Text(path), Mark(')'), rest @ ..] => {
                (path.strip_prefix('~').map_or_else(|| path.clone(), |below| format!("{}{below}", self.home)), rest)
            }
            [Name("home" | "homedir"), Mark('('), Mark(')'), rest @ ..] => (self.home.to_owned(), rest),
            [Name("split" | "Path"), Mark('('), Text(text), Mark(')'), rest @ ..] => (text.clone(), rest),
            [Name("require"), Mark('('), Text(_), Mark(')'), Mark('.'), rest @ ..]
            | [Name("os" | "path" | "shlex" | "pathlib" | "Path" | "File" | "Dir"), Mark('.'), rest @ ..] => {
                return self.literal(rest);
            }
            [Name(name), rest @ ..] if rest.first() != Some(&Mark('=')) => match self.variables.get(name)? {
                Literal::Text(text) => (text.clone(), rest),
                list => return Some((list.clone(), rest)),
            },
            _ => return None,
        };
        loop {
            match rest {
                [Mark('+' | '.'), Text(more), after @ ..] | [Text(more), after @ ..] => {
                    (text, rest) = (text + more, after)
                }
                [Mark('/'), Text(more), after @ ..] => (text, rest) = (format!("{text}/{more}"), after),
                [Mark('.'), Name("split"), ..] => break,
                [Mark('+' | '%' | '/' | '.'), ..] => {
                    text.push(UNKNOWN);
                    break;
                }
                _ => break,
            }
        }
        Some((Literal::Text(text), rest))
    }

    fn list<'t>(&self, tokens: &'t [Token<'a>]) -> (Literal, &'t [Token<'a>]) {
        let (inside, rest) = tokens.split_at(tokens.iter().take_while(|token| **token != Mark(']')).count());
        let item = |tokens: &[Token<'a>]| match self.literal(tokens) {
            Some((Literal::Text(text), _)) => text,
            _ => UNKNOWN.to_string(),
        };
        let items = inside.split(|token| *token == Mark(',')).filter(|tokens| !tokens.is_empty()).map(item);
        (Literal::List(items.collect()), rest.get(1..).unwrap_or_default())
    }
}

fn process(name: &str, arguments: &[Literal]) -> Option<Action> {
    let words = |literals: &[Literal]| {
        let words = literals.iter().flat_map(|literal| match literal {
            Literal::Text(word) => std::slice::from_ref(word),
            Literal::List(words) => words,
        });
        Action::Command(words.cloned().collect())
    };
    Some(match arguments {
        [] => return None,
        [Literal::Text(script)] => Action::Script(script.clone()),
        [Literal::Text(script), ..] if name == "popen" => Action::Script(script.clone()),
        // The list repeats the program's name.
        [_, list @ ..] if name.starts_with("execv") => words(list),
        _ => words(arguments),
    })
}
