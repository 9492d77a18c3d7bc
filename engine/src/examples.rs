//! Runs the examples that a rule, gate, check or note carries.

use crate::call::{Action, FileOperation, Replacement, ToolCall};
use crate::command::Command;
use crate::guard::Guard;
use crate::rules::example_host::ExampleHost;
use crate::rules::format::{Example, Kind, Level, Many, Moment, RuleInfo, TextOr};
use crate::rules::{Setting, Switch};
use crate::stop::{CallRecord, Entry, Status, Turn, hold};

/// A line for each example of `rule` that does not behave as the rule says, whether it is on or off.
pub fn failing_examples(guard: &Guard, rule: &RuleInfo) -> Vec<String> {
    let mut guard = guard.clone();
    guard.rules_mut().configure(Setting {
        name: rule.id.clone(),
        is_pack: false,
        switch: Switch::On,
        is_untrusted: false,
    });
    let fires = |example: &&TextOr<Example>| fires(&guard, rule, &long_form(example, rule.kind));
    let missed = rule.must_match.iter().filter(|it| !fires(it)).map(|it| format!("should match: {it}"));
    let wrong = rule.must_not_match.iter().filter(fires).map(|it| format!("should not match: {it}"));
    missed.chain(wrong).chain(denied_run(&guard, rule)).collect()
}

/// A gate's example as text is a turn, with a call on each line. A note's is the person's message.
fn long_form(example: &TextOr<Example>, kind: Kind) -> Example {
    match (example, kind) {
        (TextOr::Table(example), _) => example.clone(),
        (TextOr::Text(text), Kind::Note) => Example { prompt: text.clone(), ..Example::default() },
        (TextOr::Text(text), Kind::Gate) => {
            let (earlier, last) = text.trim().rsplit_once('\n').unwrap_or(("", text));
            let earlier = earlier.lines().map(|line| TextOr::Text(line.trim().to_owned())).collect();
            Example { call: last.trim().to_owned(), earlier: Many(earlier), ..Example::default() }
        }
        (TextOr::Text(text), _) => Example { call: text.clone(), ..Example::default() },
    }
}

fn fires(guard: &Guard, rule: &RuleInfo, example: &Example) -> bool {
    let earlier: Vec<_> = example.earlier.iter().map(|step| long_form(step, Kind::Rule)).collect();
    let (call, host) = (call(example), host(example, &earlier));
    let mut entries: Vec<_> =
        [Entry::Typed(example.prompt.clone())].into_iter().chain(earlier.iter().map(entry)).collect();
    let gate = guard.rules().gates().into_iter().find(|gate| gate.id == rule.id);
    let ids: Vec<String> = match rule.kind {
        Kind::Note if example.prompt.is_empty() => guard.notes_at(Moment::Start).into_iter().map(|it| it.id).collect(),
        Kind::Note => guard.notes_for(&example.prompt).into_iter().map(|it| it.id).collect(),
        Kind::Check => {
            let at_moments =
                [Moment::Start, Moment::Stop].into_iter().flat_map(|moment| guard.checks_at(moment, &host));
            let after_call = guard.checks_after(&call, &host).into_iter().filter(|_| !example.failed);
            after_call.chain(at_moments).map(|due| due.check.id).collect()
        }
        Kind::Gate if gate.is_some_and(|gate| gate.when.before.is_empty()) => {
            entries.push(entry(example));
            Turn::new(&entries, &example.says).unmet_gates(guard, &host).into_iter().map(|gate| gate.id).collect()
        }
        Kind::Gate | Kind::Rule => {
            let mut verdict = guard.judge_call(&call, &host);
            if verdict.reaches_gate() {
                hold(&call, Some(&entries), guard, &host, &mut verdict);
            }
            verdict.findings().iter().map(|finding| finding.rule.clone()).collect()
        }
    };
    ids.contains(&rule.id)
}

fn call(example: &Example) -> ToolCall {
    let Example { old, new, input, .. } = example;
    let mut call = ToolCall::parse(&example.call);
    if !input.is_empty() {
        call.input = serde_json::to_string(input).unwrap_or_default();
    }
    match &mut call.action {
        Action::Files(operations) => match &mut operations[..] {
            [FileOperation::Write { content, .. }] => content.clone_from(new),
            [FileOperation::Edit { replacements, .. }] if old != new => {
                replacements.push(Replacement { old: old.clone(), new: new.clone() });
            }
            _ => {}
        },
        Action::Search { text, .. } => *text = input.get("pattern").and_then(|it| it.as_str()).map(str::to_owned),
        _ => {}
    }
    call
}

fn entry(step: &Example) -> Entry {
    Entry::Call(CallRecord::new(call(step), if step.failed { Status::Failed } else { Status::Succeeded }))
}

/// The example's repository, with the file that its call needs and those that its `earlier` steps wrote.
fn host(example: &Example, earlier: &[Example]) -> ExampleHost {
    let mut example = example.clone();
    if let Action::Files(operations) = call(&example).action
        && let Some(path) = operations.iter().flat_map(FileOperation::paths).next()
        && (example.lines.is_some() || !example.old.is_empty())
    {
        let text = "…\n".repeat(example.lines.unwrap_or(0)) + &example.old;
        example.files.entry(path.to_owned()).or_insert(text);
    }
    for step in earlier.iter().filter(|step| !step.failed) {
        if let Action::Files(operations) = call(step).action
            && let [FileOperation::Write { path, .. }] = &operations[..]
        {
            example.changed.insert(path.clone(), step.new.clone());
        }
    }
    ExampleHost { example }
}

/// A gate is as good as unmeetable if a rule denies each of its commands.
fn denied_run(guard: &Guard, rule: &RuleInfo) -> Option<String> {
    let gate = guard.rules().gates().into_iter().find(|gate| gate.id == rule.id)?;
    let denial = |run: &String| {
        let verdict = guard.judge(&Command::new(run, &ExampleHost::default()));
        let finding =
            verdict.findings().first().filter(|finding| finding.level == Level::Deny && finding.detail.is_empty())?;
        // A rule about a branch may only hold on the made-up one.
        let is_about_branch = guard.rules().conditions(&finding.rule).iter().any(|keys| keys.contains("\"branch"));
        (!is_about_branch).then(|| format!("can never be met: rule {} denies `{run}`", finding.rule))
    };
    gate.when.run.iter().map(denial).collect::<Option<Vec<_>>>()?.into_iter().next()
}
