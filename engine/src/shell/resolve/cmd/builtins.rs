//! One line of cmd after expansion: a command of its own, or a program.

use crate::host::FileKind;
use crate::shell::resolve::child::Child;
use crate::shell::resolve::windows::command_line::{builtin_arguments, joined, program_arguments};
use crate::shell::resolve::windows::equivalent::{command, removal, renaming};
use crate::shell::resolve::{Context, Resolved, Resolver};
use crate::shell::state::{Flow, Status, World};
use crate::shell::value::Value;
use crate::{paths, windows_paths};

/// What one of cmd's own commands is given.
struct Given {
    /// In lower case, each as its first letter.
    switches: String,
    paths: Vec<Value>,
}

/// The letters of `/s` or `/s/q`. Git Bash needs the first slash doubled.
fn switch_letters(argument: &str) -> Option<String> {
    let letter = |switch: &str| match switch.trim_start_matches('-').as_bytes() {
        [letter] | [letter, b':' | b'-', ..] | [letter @ (b'a' | b'A' | b'o' | b'O'), _] => Some(char::from(*letter)),
        _ => None,
    };
    let letters: Option<String> = argument.strip_prefix('/')?.trim_start_matches('/').split('/').map(letter).collect();
    Some(letters?.to_ascii_lowercase())
}

impl Resolver<'_> {
    pub(super) fn cmd_line(&mut self, line: &str, mut world: World, context: &Context) -> Resolved<Vec<World>> {
        self.last_launched = None;
        // No blank is needed in `rd/s`, `cd..` or `echo.`.
        let (name, rest) = line.split_at(line.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(line.len()));
        let is_ended =
            rest.is_empty() || rest.starts_with([' ', '/', '\\', '"']) || rest.starts_with("..") || rest == ".";
        let name = if is_ended { name.to_ascii_lowercase() } else { String::new() };
        let (shell, rest) = (&*world.shell, rest.trim_start());
        let given = self.given(rest, &shell.folder);
        match &*name {
            _ if line.is_empty() => {}
            _ if line.len() == 2 && windows_paths::is_absolute(line) => {
                return self.cmd_line(&format!("cd /d {line}"), world, context);
            }
            "cd" | "chdir" | "pushd" | "popd" => return self.cmd_change_folder(&name, rest, world, context),
            "set" => self.cmd_set(rest, &given.switches, &mut world),
            "call" => return self.nested(|resolver| resolver.cmd_line(rest, world, context)),
            "start" => drop(self.nested(|resolver| resolver.cmd_start(rest, world.clone(), context))?),
            "exit" => world.flow = Flow::Exited,
            "goto" | "cls" | "title" | "pause" | "setlocal" | "endlocal" | "chcp" => {}
            "echo" => self.launch_program(command("echo", [rest.into()]), shell, context)?,
            _ => match self.cmd_equivalents(&name, given, &shell.folder) {
                Some(equivalents) => {
                    let words = [name].into_iter().chain(builtin_arguments(rest)).map(Value::from).collect();
                    let context = self.record_own(words, true, shell, context)?;
                    equivalents.into_iter().try_for_each(|words| self.launch_equivalent(words, shell, &context))?;
                }
                None => {
                    let word = |text: String| Value { is_glob: text.contains(['*', '?']), ..text.into() };
                    self.launch_program(program_arguments(line).into_iter().map(word).collect(), shell, context)?;
                }
            },
        }
        Ok(vec![world.with_status(Status::Either)])
    }

    fn given(&self, line: &str, folder: &str) -> Given {
        let mut given = Given { switches: String::new(), paths: Vec::new() };
        for argument in builtin_arguments(line) {
            match switch_letters(&argument) {
                Some(letters) => given.switches.push_str(&letters),
                None if argument.eq_ignore_ascii_case("nul") => given.paths.push("/dev/null".into()),
                None => given.paths.push(self.windows_path(&argument.into(), folder)),
            }
        }
        given
    }

    /// `None` unless `name` is one of cmd's commands about files.
    fn cmd_equivalents(&self, name: &str, given: Given, folder: &str) -> Option<Vec<Vec<Value>>> {
        let Given { switches, mut paths } = given;
        let is_recursive = switches.contains('s');
        let files = |paths: Vec<Value>| paths.into_iter().map(|it| self.files_at(it, is_recursive, folder)).collect();
        if paths.len() == 1 && matches!(name, "move" | "copy") {
            paths.push(".".into());
        }
        Some(match name {
            _ if switches.contains('?') => return None,
            "rd" | "rmdir" if is_recursive => removal(paths, true),
            "rd" | "rmdir" => vec![command("rmdir --", paths)],
            "del" | "erase" => {
                paths.retain(|path| path.text != "/dev/null");
                removal(files(paths), false)
            }
            "move" => vec![command("mv --", paths)],
            "copy" => vec![command("cp --", paths)],
            "ren" | "rename" => paths.get(1).map(|name| renaming(paths[0].clone(), name)).into_iter().collect(),
            "md" | "mkdir" => vec![command("mkdir -p --", paths)],
            "type" if paths.iter().all(|path| path.text == "/dev/null") => vec![command("true", [])],
            "type" => vec![command("cat --", paths)],
            "dir" if paths.is_empty() => vec![command("ls -d --", files(vec![".".into()]))],
            "dir" => vec![command("ls -d --", files(paths))],
            _ => return None,
        })
    }

    /// To `del` and `dir`, a folder stands for what is in it, and with `/s` a name is looked for at any depth.
    fn files_at(&self, path: Value, is_recursive: bool, folder: &str) -> Value {
        let whole = paths::absolute(folder, &path.text);
        let is_folder = match self.host.file_kind(&whole) {
            Some(FileKind::Missing) | None => !path.is_glob && is_recursive && !paths::file_name(&whole).contains('.'),
            Some(FileKind::Link) => {
                self.host.real_path(&whole).and_then(|real| self.host.file_kind(&real)) == Some(FileKind::Folder)
            }
            Some(kind) => kind == FileKind::Folder,
        };
        let path = if is_folder || path.text.ends_with('/') { Value::glob(format!("{}/*", path.text)) } else { path };
        Value { is_search: is_recursive, is_glob: path.is_glob || is_recursive, ..path }
    }

    fn cmd_change_folder(&mut self, name: &str, rest: &str, world: World, context: &Context) -> Resolved<Vec<World>> {
        let folder = &world.shell.folder;
        let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let changes_drive = switch_letters(first).is_some_and(|letters| letters == "d");
        // A path with blanks needs no quotes here.
        let path = self.windows_path(&(if changes_drive { after } else { rest }).replace('"', "").into(), folder);
        let drives = windows_paths::root_of(folder).zip(windows_paths::root_of(&path.text));
        let stays = path.text.is_empty() || (!changes_drive && drives.is_some_and(|(from, to)| from != to));
        let words = match name {
            "popd" => command(name, []),
            "pushd" => command(name, [path]),
            _ if stays => return Ok(vec![world.with_status(Status::Success)]),
            _ => command("cd", [path]),
        };
        self.builtin_or_program(Child::of(&world.shell, words), &[], world, context)
    }

    fn cmd_set(&mut self, rest: &str, switches: &str, world: &mut World) {
        let is_computed = rest.starts_with('/') && !switches.is_empty();
        let setting = if is_computed { rest.split_once(' ').unwrap_or_default().1 } else { rest };
        let setting =
            setting.strip_prefix('"').map_or(setting, |inner| inner.rsplit_once('"').map_or(inner, |it| it.0));
        if let Some((name, value)) = setting.split_once('=') {
            let value = if is_computed { Value::unknown() } else { value.into() };
            self.set_environment_variable(name, &value.text, world);
        }
    }

    /// `start "title" /wait /d folder program …`
    fn cmd_start(&mut self, rest: &str, mut world: World, context: &Context) -> Resolved<Vec<World>> {
        let (arguments, mut has_title) = (program_arguments(rest), rest.contains('"'));
        let mut words = &arguments[..];
        while let Some(first) = words.first() {
            let is_option = first.starts_with('/') && !first[1..].contains('/');
            let is_title = !is_option && std::mem::take(&mut has_title) && rest.contains(&format!("\"{first}\""));
            if !is_option && !is_title {
                break;
            }
            words = &words[1..];
            if first.eq_ignore_ascii_case("/d")
                && let Some(folder) = words.split_off_first()
            {
                let folder = self.windows_path(&folder.as_str().into(), &world.shell.folder);
                self.edit(&mut world).folder = paths::absolute(&world.shell.folder, &folder.text);
            }
        }
        self.cmd_line(&joined(words.iter().map(String::as_str)), world, &context.unordered())
    }
}
