//! The static members of .NET's types that name, change or start something.

use super::arguments::FALSE;
use super::interpreter::Interpreter;
use crate::paths;
use crate::shell::resolve::windows::command_line::program_arguments;
use crate::shell::resolve::windows::equivalent::{command, removal};
use crate::shell::resolve::{Context, Resolved, TEMPORARY_NAME};
use crate::shell::state::World;
use crate::shell::value::Value;

/// What `GetFolderPath` is asked for, as an environment variable and a path below that.
const SPECIAL_FOLDERS: [(&str, &str, &str); 12] = [
    ("userprofile", "USERPROFILE", ""),
    ("desktop", "USERPROFILE", "/Desktop"),
    ("mydocuments", "USERPROFILE", "/Documents"),
    ("personal", "USERPROFILE", "/Documents"),
    ("mypictures", "USERPROFILE", "/Pictures"),
    ("mymusic", "USERPROFILE", "/Music"),
    ("myvideos", "USERPROFILE", "/Videos"),
    ("applicationdata", "APPDATA", ""),
    ("localapplicationdata", "LOCALAPPDATA", ""),
    ("programfiles", "PROGRAMFILES", ""),
    ("windows", "SYSTEMROOT", ""),
    ("system", "SYSTEMROOT", "/System32"),
];

impl Interpreter<'_, '_> {
    /// `class` and `name` are in lower case.
    pub(super) fn static_member(
        &mut self,
        class: &str,
        name: &str,
        given: &[Vec<Value>],
        world: &mut World,
        context: &Context,
    ) -> Resolved<Vec<Value>> {
        let argument = |index: usize| given.get(index).map_or_else(Value::default, |values| Value::joined(values, " "));
        let folder = world.shell.folder.clone();
        let path =
            |this: &Self, index| Value { is_glob: argument(index).is_glob, ..this.path(&argument(index), &folder) };
        let variable = |this: &Self, name: &str| this.resolver.environment_variable(name, world, context);
        let value = match (class.rsplit('.').next().unwrap_or(class), name) {
            ("path", "combine" | "join") => Value::joined(&given.concat(), "\\"),
            ("path", "gettemppath") => format!("{}\\", variable(self, "TEMP").text).into(),
            ("path", "gettempfilename") => Value::joined(&[variable(self, "TEMP"), TEMPORARY_NAME.into()], "\\"),
            ("path", "getrandomfilename") | ("guid", "newguid") => TEMPORARY_NAME.into(),
            ("path", "getfullpath") | ("directoryinfo" | "fileinfo", "new") => self.located(&argument(0), &folder),
            ("path", "getdirectoryname") | ("directory", "getparent") => self.parent(&argument(0), &folder),
            ("path", "getfilename") => paths::file_name(&path(self, 0).text).into(),
            ("directory", "getcurrentdirectory") | ("environment", "currentdirectory") => folder.into(),
            ("environment", "getenvironmentvariable") => variable(self, &argument(0).text),
            ("environment", "getfolderpath") => {
                let found = SPECIAL_FOLDERS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&argument(0).text));
                found.map_or_else(Value::unknown, |(_, base, below)| (variable(self, base).text + below).into())
            }
            ("environment+specialfolder", _) => name.into(),
            ("scriptblock", "create") => self.compiled(argument(0), context)?,
            ("environment", "setenvironmentvariable") => {
                self.resolver.set_environment_variable(&argument(0).text, &argument(1).text, world);
                return Ok(Vec::new());
            }
            ("file", "writealltext" | "writealllines" | "writeallbytes" | "appendalltext" | "appendalllines") => {
                let content = given.get(1).map_or_else(Value::default, |lines| Value::joined(lines, "\n"));
                self.write_files(vec![path(self, 0)], content, name.starts_with("append"), world, context)?;
                return Ok(Vec::new());
            }
            member => {
                let commands = match member {
                    ("directory", "delete") => removal(vec![path(self, 0)], !matches!(&*argument(1).text, "" | FALSE)),
                    ("filesystem", "deletedirectory") => removal(vec![path(self, 0)], true),
                    ("file", "delete") | ("filesystem", "deletefile") => removal(vec![path(self, 0)], false),
                    ("file" | "directory", "move") => vec![command("mv --", [path(self, 0), path(self, 1)])],
                    ("file", "copy") => vec![command("cp --", [path(self, 0), path(self, 1)])],
                    ("file", "readalltext" | "readalllines") => vec![command("cat --", [path(self, 0)])],
                    ("process", "start") => {
                        let arguments = program_arguments(&argument(1).text).into_iter().map(Value::from);
                        vec![[argument(0)].into_iter().chain(arguments).collect()]
                    }
                    _ => return Ok(vec![Value::unknown()]),
                };
                let run =
                    |this: &mut Self| commands.into_iter().try_for_each(|words| this.equivalent(words, world, context));
                return Ok(self.capture(run)?.1);
            }
        };
        Ok(vec![value])
    }
}
