//! The cmdlets that read, write, move and remove files, as the Unix commands that do the same.

use std::rc::Rc;

use super::arguments::Bound;
use super::cmdlet::Work;
use super::interpreter::{Interpreter, as_lines};
use super::listings::other_drive;
use super::variables::in_environment;
use crate::shell::resolve::windows::equivalent::{command, removal, renaming};
use crate::shell::resolve::{Context, Resolved};
use crate::shell::state::World;
use crate::shell::value::Value;

impl Interpreter<'_, '_> {
    pub(super) fn file_cmdlet(
        &mut self,
        work: Work,
        bound: &Bound,
        input: &[Value],
        world: &mut World,
        context: &Context,
    ) -> Resolved<()> {
        let folder = &world.shell.folder.clone();
        let takes_piped_paths = !matches!(work, Work::Create | Work::Write | Work::Append | Work::Search);
        let mut paths = self.given_paths(bound, if takes_piped_paths { input } else { &[] }, folder);
        if work == Work::Remove {
            // PowerShell refuses these, but where `rm` is the program they go too.
            paths.extend(self.paths(&bound.rest, folder));
        }
        if work == Work::Create
            && let Some(name) = bound.values("Name").first()
        {
            let parent = paths.pop().unwrap_or_else(|| ".".into());
            paths = vec![self.path(&Value::joined(&[parent, name.clone()], "/"), folder)];
        }
        let content = bound.get("Value").or(bound.get("InputObject")).unwrap_or(input);
        let (others, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| other_drive(&path.text).is_some());
        others.iter().try_for_each(|path| self.on_other_drive(work, &path.text, content, world, context))?;
        let paths = self.selected(paths, bound, false, folder);
        let destination = self.path(&bound.values("Destination").first().cloned().unwrap_or(".".into()), folder);
        let item_type = bound.text("ItemType").to_lowercase();
        let commands = match work {
            Work::Search => {
                self.output.push(Value::unknown());
                let pattern = Value::joined(bound.values("Pattern"), "|");
                vec![command("grep --", [pattern].into_iter().chain(paths))]
            }
            _ if paths.is_empty() => Vec::new(),
            Work::Remove => removal(paths, bound.has("Recurse")),
            Work::Move => vec![command("mv --", paths.into_iter().chain([destination]))],
            Work::Copy => vec![command("cp -r --", paths.into_iter().chain([destination]))],
            Work::Rename => {
                let name = self.path(&Value::joined(bound.values("NewName"), ""), folder);
                paths.into_iter().map(|path| renaming(path, &name)).collect()
            }
            Work::Read => vec![command("cat --", paths)],
            Work::Create if item_type.ends_with("link") && bound.has("Force") => {
                vec![command("ln -sf --", [self.path(&Value::joined(content, ""), folder)].into_iter().chain(paths))]
            }
            Work::Create if !item_type.is_empty() && !item_type.starts_with('f') => {
                self.output.extend(paths.iter().map(|path| self.located(path, folder)).collect::<Vec<_>>());
                vec![command("mkdir -p --", paths)]
            }
            // Without `-Force` it leaves a file that is there.
            Work::Create if !bound.has("Force") && content.is_empty() => vec![command("touch --", paths)],
            _ => {
                let text = if bound.has("NoNewline") { Value::joined(content, "") } else { as_lines(content) };
                return self.write_files(paths, text, work == Work::Append || bound.has("Append"), world, context);
            }
        };
        commands.into_iter().try_for_each(|words| self.equivalent(words, world, context))
    }

    /// The environment and the registry are drives too.
    fn on_other_drive(
        &mut self,
        work: Work,
        path: &str,
        content: &[Value],
        world: &mut World,
        context: &Context,
    ) -> Resolved<()> {
        let is_registry = path.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("hk")) || path.contains("::");
        match (in_environment(path), work) {
            (Some(name), Work::Remove) => self.resolver.set_environment_variable(name, "", world),
            (Some(name), Work::Write | Work::Create) => {
                self.resolver.set_environment_variable(name, &Value::joined(content, " ").text, world);
            }
            (None, Work::Remove) if is_registry => {
                let key = path.rsplit("::").next().unwrap_or(path).replace(':', "").replace('/', "\\");
                self.equivalent(command("reg delete", [key.into()]), world, context)?;
            }
            _ => self.output.push(Value::unknown()),
        }
        Ok(())
    }

    pub(super) fn write_files(
        &mut self,
        paths: Vec<Value>,
        text: Value,
        append: bool,
        world: &World,
        context: &Context,
    ) -> Resolved<()> {
        let context = Context { input: Some(Rc::new(text)), ..context.captured() };
        let words = command(if append { "tee -a --" } else { "tee --" }, paths);
        self.capture(|this| this.equivalent(words, world, &context)).map(drop)
    }
}
