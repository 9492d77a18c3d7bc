//! Windows' programs that change many files at once: robocopy, xcopy, forfiles, icacls and takeown.

use super::command_line::program_arguments;
use super::equivalent::command;
use crate::paths;
use crate::shell::invocation::Invocation;
use crate::shell::resolve::child::Child;
use crate::shell::resolve::{Context, Resolved, Resolver};
use crate::shell::state::Shell;
use crate::shell::value::Value;

impl Resolver<'_> {
    pub(in crate::shell::resolve) fn follow_copier(&mut self, copier: &Invocation, context: &Context) -> Resolved<()> {
        let arguments = &copier.arguments;
        // What follows `/XD` or `/XF` is left out of the copy.
        let count = arguments.operands_before("-xd -xf");
        let paths: Vec<_> =
            arguments.operands[..count].iter().map(|it| self.windows_path(it, &copier.folder)).collect();
        let [source, destination, names @ ..] = &paths[..] else { return Ok(()) };
        let inside = |folder: &Value, name: &Value| name.with_text(format!("{}/{}", folder.text, name.text));
        let everything = [Value::glob("*".to_owned())];
        let names = if names.is_empty() { &everything[..] } else { names };
        let sources = names.iter().map(|name| inside(source, name));
        let into = inside(destination, &"".into());
        let mut commands = Vec::new();
        if arguments.has("-l") {
            return Ok(());
        } else if copier.program == "xcopy" {
            commands.push(command("cp -r --", [source.clone(), destination.clone()]));
        } else if arguments.has("-mir -purge") && names == everything {
            commands.push(command("rsync -r --delete --", [inside(source, &"".into()), destination.clone()]));
        } else if !arguments.has("-move -mov") {
            commands.push(command("cp -r --", sources.clone().chain([into.clone()])));
        }
        if arguments.has("-move -mov") {
            commands.push(command("mv --", sources.chain([into])));
        }
        commands.into_iter().try_for_each(|words| self.launch(Child::by(copier, words), &Shell::default(), context))
    }

    /// `forfiles /p folder /m names /s /c "cmd /c del @path"`. As with `find`, a test of age leaves every file.
    pub(in crate::shell::resolve) fn follow_forfiles(&mut self, tool: &Invocation, context: &Context) -> Resolved<()> {
        let position = |name: &str| {
            let is_option = |word: &Value| {
                word.text.starts_with(['/', '-']) && word.text.trim_start_matches(['/', '-']).eq_ignore_ascii_case(name)
            };
            tool.words.iter().position(is_option)
        };
        let value = |name: &str| tool.words.get(position(name)? + 1);
        let Some(line) = value("c") else { return Ok(()) };
        let files =
            format!("{}{}", if position("s").is_some() { "**\\" } else { "" }, value("m").map_or("*", |it| &it.text));
        let placeholders = ["@path", "@file", "@relpath"];
        let word = |text: String| match placeholders.iter().any(|known| known.eq_ignore_ascii_case(&text)) {
            true => Value::glob(files.clone()),
            false => text.into(),
        };
        let mut child = Child::by(tool, program_arguments(&line.text).into_iter().map(word).collect());
        if let Some(folder) = value("p") {
            child.folder = paths::absolute(&tool.folder, &self.windows_path(folder, &tool.folder).text);
        }
        self.launch(child, &Shell::default(), context)
    }

    pub(in crate::shell::resolve) fn follow_permissions(
        &mut self,
        tool: &Invocation,
        context: &Context,
    ) -> Resolved<()> {
        let arguments = &tool.arguments;
        let changes_tree = match &*tool.program {
            "takeown" => arguments.has("-r"),
            _ => arguments.has("-t") && arguments.has("-grant -deny -remove -reset -setowner -inheritance"),
        };
        let Some(path) = arguments.operands.first().filter(|_| changes_tree) else { return Ok(()) };
        let words = command("chown -R --", [Value::unknown(), self.windows_path(path, &tool.folder)]);
        self.launch(Child::by(tool, words), &Shell::default(), context)
    }
}
