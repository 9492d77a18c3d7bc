//! Our handlers in the settings of a client that runs commands as hooks.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use super::handler::Handler;
use super::plan::{FileChange, FilePlan};
use super::portable;
use super::settings::Settings;
use super::shape;
use super::subscriptions::{self, Subscription};

/// Sound handlers stay where and as they are: they may hold the user's changes, and a client may trust them by place.
pub fn install(settings: &Settings, program: &str) -> io::Result<FilePlan> {
    let Settings { client, dialect, path, .. } = settings;
    let (handlers, subscriptions) = (settings.our_handlers(), subscriptions::of(client));
    let serving = |subscription| handlers.iter().filter(move |handler| handler.serves(subscription));
    let is_sound = |handler: &Handler| {
        let is_alone_and_heeded =
            |subscription| serving(subscription).count() == 1 && handler.flaw(subscription).is_none();
        handler.program().as_deref() == Some(program)
            && (program != portable::PROGRAM || handler.command.contains("||"))
            && !(dialect.refuses_event)(&handler.event)
            && shape::in_fields(dialect, &handler.fields).is_none()
            && subscriptions.iter().filter(|subscription| handler.serves(subscription)).all(is_alone_and_heeded)
    };
    let removed: Vec<_> = handlers.iter().filter(|handler| !is_sound(handler)).collect();
    let mut added: Vec<_> = subscriptions
        .iter()
        .filter(|subscription| !serving(subscription).any(is_sound) && !(dialect.refuses_event)(subscription.event))
        .map(|subscription| {
            let earlier = serving(subscription).chain(serving(&subscriptions[0])).chain(&handlers).next();
            let mut handler = subscription.handler(dialect, &command(settings, subscription, program, earlier));
            for (key, value) in serving(subscription).take(1).flat_map(|it| it.users_fields(subscription)) {
                handler[key] = value.clone();
            }
            (subscription.event, subscription.group(dialect, handler))
        })
        .collect();
    // A handler without a matcher serves every subscription to its event.
    added.dedup_by(|(event, _), (earlier, group)| event == earlier && group.get("matcher").is_none());
    let edited = settings.edited(&added, &removed)?;
    let warning = shape::mistake(&edited).map(|it| format!("\nBut {it}. Correct that.")).unwrap_or_default();
    if added.is_empty() && removed.is_empty() && !settings.needs_recoding {
        return Ok(FilePlan::nothing(format!("The hook is already in {}.{warning}", path.display())));
    }
    Ok(saving(edited, format!("Registered the hook in {}.{warning}", path.display())))
}

pub fn uninstall(settings: &Settings) -> io::Result<FilePlan> {
    let (path, handlers) = (&settings.path, settings.our_handlers());
    if handlers.is_empty() {
        return Ok(FilePlan::nothing(format!("The hook is not in {}.", path.display())));
    }
    let edited = settings.edited(&[], &handlers.iter().collect::<Vec<_>>())?;
    if edited.is_disposable() {
        let below = path.ancestors().nth(Path::new(settings.dialect.file).iter().count()).unwrap_or(path).to_owned();
        let changes = vec![FileChange::Remove { path: path.clone(), below }];
        return Ok(FilePlan { changes, summary: format!("Removed {}.", path.display()) });
    }
    Ok(saving(edited, format!("Removed the hook from {}.", path.display())))
}

fn saving(settings: Settings, summary: String) -> FilePlan {
    let write = FileChange::Write { path: settings.path, content: settings.text.into_bytes(), mode: 0o644 };
    FilePlan { changes: vec![write], summary }
}

/// What the user added to an earlier handler, such as `--kg` or a variable in front, is kept.
fn command(
    Settings { client, dialect, .. }: &Settings,
    subscription: &Subscription,
    program: &str,
    earlier: Option<&Handler>,
) -> String {
    let (before, mut after) = earlier.and_then(around_the_hook).unwrap_or_default();
    after = portable::without_fallback(&after).to_owned();
    // `|| exit 2` makes a missing binary deny a call. At the end of a turn it would keep the agent from stopping.
    if !subscription.stops_calls() {
        after.truncate(after.find(" ||").unwrap_or(after.len()));
    }
    if (program == portable::PROGRAM || dialect.needs_fallback) && !after.contains("||") {
        after.push_str(&portable::fallback(client));
    } else if !subscription.stops_calls() && dialect.blocks_on_missing_binary {
        // A client that takes 127 for a push would call the model again until it crashed. 1 is a warning.
        after.push_str(" || exit 1");
    }
    for named in earlier.map(|earlier| earlier.values("--client")).unwrap_or_default() {
        after = after.replace(&format!(" --client {named}"), "").replace(&format!(" --client={named}"), "");
    }
    let flag = if dialect.needs_client_flag { format!(" --client {}", client.name) } else { String::new() };
    format!("{before}{} hook{flag}{after}", quoted(program))
}

/// A short name on Windows has a `~`, which needs no quotes inside a word. PowerShell would not run it with them.
pub fn quoted(program: &str) -> Cow<'_, str> {
    let is_plain =
        !program.starts_with('~') && matches!(shell_words::quote(&program.replace('~', "")), Cow::Borrowed(_));
    if is_plain { program.into() } else { shell_words::quote(program) }
}

/// The text of a handler's command before the program, and after `hook`.
fn around_the_hook(handler: &Handler) -> Option<(String, String)> {
    let (command, program) = (&handler.command, handler.program()?);
    let spellings =
        [shell_words::quote(&program).into_owned(), format!("'{program}'"), format!("\"{program}\""), program];
    let (before, after) = spellings
        .iter()
        .find_map(|spelling| command.split_once(&format!("{spelling} hook")))
        .or_else(|| Some(("", command.split_once(" hook")?.1)))?;
    Some((before.to_owned(), after.to_owned()))
}
