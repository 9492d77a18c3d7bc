//! Where a command's input comes from and where its output goes.

use std::rc::Rc;

use super::{Context, Resolved, Resolver};
use crate::options::Dialect;
use crate::paths;
use crate::shell::ast::{Command, Redirect, RedirectKind, Span, Word};
use crate::shell::invocation::{FileWrite, Invocation};
use crate::shell::state::World;
use crate::shell::value::Value;

#[derive(Default)]
struct Redirected {
    writes: Vec<FileWrite>,
    reads: Vec<Value>,
    /// Standard output no longer goes where it went.
    diverted: bool,
    /// Which of the writes gets standard output.
    receiver: Option<usize>,
}

impl Resolver<'_> {
    pub(super) fn command(&mut self, command: &Command, mut world: World, context: &Context) -> Resolved<Vec<World>> {
        if command.redirects.is_empty() {
            return self.bare_command(command, world, context);
        }
        let (mut inner, mut files) = (context.clone(), Redirected::default());
        for redirect in &command.redirects {
            self.apply(redirect, &mut world, &mut inner, &mut files)?;
        }
        self.spend_on_paths(files.writes.len())?;
        let folder = world.shell.folder.clone();
        let (worlds, output) = if files.diverted {
            self.capture(|resolver| resolver.bare_command(command, world, &inner))?
        } else {
            (self.bare_command(command, world, &inner)?, Value::default())
        };
        if let Some(receiver) = files.receiver {
            let write = &mut files.writes[receiver];
            self.store_file(&folder, &write.path.text, &output.text, write.append);
            write.content = output.text;
        }
        self.note_redirections(files.writes, files.reads, folder, command.span, context);
        Ok(worlds)
    }

    /// Gives them to the program that was started last, or records them by themselves.
    pub(super) fn note_redirections(
        &mut self,
        writes: Vec<FileWrite>,
        reads: Vec<Value>,
        folder: String,
        span: Span,
        context: &Context,
    ) {
        match self.last_launched {
            Some(index) => {
                let invocation = Rc::make_mut(&mut self.resolution.invocations[index]);
                (invocation.writes, invocation.reads) = (writes, reads);
            }
            None if writes.is_empty() && reads.is_empty() => {}
            None => {
                let span = self.resolution.typed_at(context.source, span).unwrap_or(context.anchor);
                let remote = context.remote;
                self.resolution.invocations.push(Rc::new(Invocation {
                    writes,
                    reads,
                    folder,
                    span,
                    remote,
                    ..Invocation::default()
                }));
            }
        }
    }

    /// The file that `word` names.
    fn target(&mut self, word: &Word, world: &mut World, context: &Context) -> Resolved<Value> {
        let mut path = match context.dialect {
            Some(Dialect::Cmd) => self.cmd_target(word, world, context)?,
            _ => self.scalar(word, world, context)?,
        };
        self.respell_path(&mut path, true, &world.shell.folder, context);
        Ok(path)
    }

    fn apply(
        &mut self,
        redirect: &Redirect,
        world: &mut World,
        context: &mut Context,
        files: &mut Redirected,
    ) -> Resolved<()> {
        let input = match &redirect.kind {
            RedirectKind::Read(word) => {
                let path = self.target(word, world, context)?;
                let text = self.written_file(&world.shell.folder, &path.text);
                files.reads.push(path);
                text.unwrap_or_else(|| Rc::new(Value::unknown()))
            }
            RedirectKind::HereString(word) => {
                let mut text = self.scalar(word, world, context)?;
                text.text.push('\n');
                Rc::new(text)
            }
            RedirectKind::Heredoc(body) => Rc::new(match body.get() {
                Some(body) => self.scalar(body, world, context)?,
                None => Value::default(),
            }),
            RedirectKind::Write(word) | RedirectKind::Append(word) | RedirectKind::CopyOutput(word) => {
                // Zsh writes to every file that the word stands for.
                let mut paths = if self.is_zsh(context) {
                    self.fields(std::slice::from_ref(word), world, context)?
                } else {
                    vec![self.target(word, world, context)?]
                };
                let path = paths.pop().unwrap_or_default();
                let append = matches!(redirect.kind, RedirectKind::Append(_));
                files.writes.extend(paths.into_iter().map(|path| FileWrite { path, append, content: String::new() }));
                let is_descriptor = matches!(redirect.kind, RedirectKind::CopyOutput(_))
                    && path.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                let is_file = !is_descriptor && !matches!(&*path.text, "/dev/null" | "/dev/stderr" | "/dev/stdout");
                context.hides_errors |= redirect.descriptor == Some(2) && !is_descriptor;
                if redirect.descriptor.unwrap_or(1) == 1 {
                    context.prints &= !context.hides_errors
                        && matches!((is_descriptor, &*path.text), (true, "2") | (false, "/dev/stderr"));
                    files.diverted = true;
                    files.receiver = is_file.then_some(files.writes.len());
                }
                if is_file {
                    files.writes.push(FileWrite { path, append, content: String::new() });
                }
                return Ok(());
            }
        };
        if redirect.descriptor.unwrap_or(0) == 0 {
            context.input = Some(input);
        }
        Ok(())
    }

    /// Remembers a file's content, in case the same line goes on to run it.
    pub(super) fn store_file(&mut self, folder: &str, path: &str, content: &str, append: bool) {
        let file = Rc::make_mut(self.files.entry(paths::absolute(folder, path)).or_default());
        if !append {
            file.text.clear();
        }
        file.text.push_str(content);
        self.expanded_bytes += content.len();
    }
}
