//! Code handed to an interpreter on the command line or on standard input.

mod applescript;
mod calls;
mod tokens;

use super::child::Child;
use super::{Context, Resolved, Resolver};
use crate::options::Language;
use crate::shell::invocation::Invocation;
use crate::shell::state::Shell;
use crate::shell::value::Value;
use crate::{host, paths};
use calls::{Action, Reader, Setting};

impl Resolver<'_> {
    pub(super) fn follow_one_liner(&mut self, interpreter: &Invocation, context: &Context) -> Resolved<()> {
        let Some(language) = interpreter.arguments.grammar.language else { return Ok(()) };
        let context = &Context { replaceable: false, ..context.clone() };
        // `python -m pre_commit` is the program of that name.
        if language == Language::Python
            && let Some(module) = interpreter.words.iter().position(|word| word.text == "-m")
            && interpreter.arguments.has("-m")
        {
            return self.launch(
                Child::by(interpreter, interpreter.words[module + 1..].to_vec()),
                &Shell::default(),
                context,
            );
        }
        let Some(code) = self.code(interpreter, language, context) else { return Ok(()) };
        self.spend_bytes(code.len())?;
        if language == Language::Applescript {
            let shell = Child::by(interpreter, Vec::new()).into_shell();
            let context = &context.without_input().captured();
            let mut scripts = applescript::shell_scripts(&code).into_iter();
            let run =
                |resolver: &mut Self| scripts.try_for_each(|it| resolver.run_shell(it.into(), shell.clone(), context));
            return self.once(code, run).map(drop);
        }
        let (tokens, home) = (tokens::tokens(&code, language), host::home(self.host));
        let imports_processes = code.contains("subprocess") || code.contains("child_process");
        let context = &context.without_input().captured();
        let run = |resolver: &mut Self| {
            for (action, Setting { folder, environment }) in
                Reader::new(language, &tokens, &home, imports_processes).actions()
            {
                let mut child = Child::by(interpreter, Vec::new());
                child.folder = paths::absolute(&child.folder, folder.as_deref().unwrap_or("."));
                std::rc::Rc::make_mut(&mut child.environment).extend(environment);
                match action {
                    Action::Script(script) => resolver.run_shell(script.into(), child.into_shell(), context)?,
                    Action::Command(words) => {
                        child.words = words.into_iter().map(Value::from).collect();
                        resolver.launch(child, &Shell::default(), context)?;
                    }
                }
            }
            Ok(())
        };
        self.once(code.clone(), run).map(drop)
    }

    fn code(&self, interpreter: &Invocation, language: Language, context: &Context) -> Option<String> {
        let arguments = &interpreter.arguments;
        let given: Vec<_> = arguments.values(arguments.grammar.script_option).map(|code| &*code.text).collect();
        match arguments.operands.first() {
            _ if !given.is_empty() => Some(given.join("\n")),
            program if language == Language::Awk => {
                program.filter(|_| !arguments.has("-f")).map(|code| code.text.clone())
            }
            path => self
                .script_file(&interpreter.folder, path.map_or("-", |path| &path.text), context)
                .map(|code| code.text),
        }
    }
}
