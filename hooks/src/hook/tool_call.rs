//! A tool call that is about to run.

use checkrein_engine::binary::graphs::Advice;
use checkrein_engine::binary::saves::Foresight;
use checkrein_engine::binary::text::RedactedCommand;
use checkrein_engine::{Action, Command, Host, Level, Syntax, ToolCall, Verdict};

use super::context::Context;
use super::documents::{self, NewCall};
use super::{gates, patches, save};
use crate::clients::client::Client;
use crate::clients::event::{Equivalent, ToolRequest};
use crate::clients::response::{CallResponse, Objection, Rewritten};
use crate::clients::tools::ToolKind;
use crate::policy::Policy;
use crate::policy::graphs::GraphName;
use crate::policy::leniency::Leniency;
use crate::policy::review::{self, Review};
use crate::state::grants;
use crate::state::log::{self, Decision};
use crate::sys::machine::Machine;

const HOW_TO_ALLOW: &str =
    "they can run `checkrein allow` in a terminal of their own, and the same call then passes once";

/// What the policy makes of a call.
#[derive(Default)]
struct Judgement<'h> {
    verdict: Verdict,
    /// The verdict as the agent is told it.
    message: String,
    rewrite: Option<String>,
    /// A file tool's call, with the user's terms in its text.
    new_call: Option<NewCall>,
    advice: Advice,
    /// The verdict is on the rewritten command.
    is_on_rewrite: bool,
    /// A shell call's command as typed.
    command: Option<Command<'h>>,
    /// The patches in that command, each with its folder and whether it is stopped.
    patches: Vec<(String, ToolCall, bool)>,
    /// Names the call for a grant, if it is stopped.
    digest: Option<String>,
    /// The person has allowed exactly this call.
    is_granted: bool,
}

pub fn handle(context: &mut Context, call: &ToolCall, kind: ToolKind, request: &ToolRequest) -> CallResponse {
    let (client, machine) = (context.client, context.machine_for(call, request));
    let mut policy = Policy::load(machine.path(), &context.options.graphs);
    if context.options.for_terraphim && policy.graphs().is_empty() {
        policy.extra_graphs = GraphName::of_terraphim();
    }
    // A command that was put together from other fields cannot be put back.
    let has_place = !matches!(call.action, Action::Shell { .. }) || request.input.has("command");
    let may_rewrite = request.accepts_rewrite && has_place && !request.is_from_skill && request.equivalent.is_none();
    let may_ask = client.can.ask && !request.is_from_skill;

    policy.leniency = policy.saves().then(|| Leniency::new(&context.origin.session));

    // Guard, replace, and guard the result.
    let mut judgement =
        judge(call, request, may_rewrite, context, &machine, &mut policy).with_grant(call, kind, &machine, context);
    let redirection = judgement.redirection(client, may_ask, &machine, &mut policy);
    let leaves_trace = !context.is_trial() && !context.delivery.is_repeat;

    // Save. What passes only because of the copy is judged again if there is none.
    let mut saved = save::Saved::default();
    if let Some(leniency) =
        policy.leniency.take().filter(|_| judgement.may_run(may_ask) && redirection.is_none() && leaves_trace)
    {
        let cause = || save::cause(call, policy.records_arguments());
        saved = save::before(cause, || judgement.foresight(call, &machine), &leniency.relied_on, &machine, context);
        if saved.lacks_work && !leniency.relied_on.is_empty() && !judgement.is_granted {
            judgement = judge(call, request, may_rewrite, context, &machine, &mut policy)
                .with_grant(call, kind, &machine, context);
        }
    }

    let level = judgement.verdict.level();
    let mut response =
        CallResponse { is_for_skill: request.is_from_skill, ..respond(&judgement, &saved, request, client) };
    let mut decision = logged_decision(&response, &judgement);
    // A grant is for the command as the person saw it, and not for a rewrite that a rule denies.
    let takes_terms = decision != Decision::Deny && level != Some(Level::Deny);
    let mut rewrite = judgement.rewrite.as_deref().filter(|_| takes_terms && client.can.rewrite);
    if let Some(command) = &redirection {
        let reason = "checkrein did not run this, because the user prefers other terms. Run this instead";
        (response, decision) = (CallResponse::denial(format!("{reason}:\n{command}")), Decision::Rewrite);
        rewrite = Some(command);
    } else if let Some(new) = judgement.new_call.take().filter(|_| takes_terms) {
        response.rewritten = Some(Rewritten { command: None, input: new.input });
    } else if may_rewrite && client.can.rewrite && decision != Decision::Deny {
        response.rewritten = new_command(call, rewrite, request, context, &machine);
    }
    if let Some(input) = response.new_input() {
        context.delivery.note_rewrite(input.get());
    }
    if let Some(rewrite) = rewrite.filter(|_| redirection.is_none()) {
        let notice = "checkrein applied the user's preferred terms, so the command runs as";
        response.context.push(format!("{notice}: {}", excerpt(rewrite)));
    }
    let advice =
        if takes_terms && redirection.is_none() { review::advice_lines(&judgement.advice) } else { Vec::new() };
    if context.delivery.is_repeat {
        response.context.clear();
    } else if request.is_from_skill {
        context.notices.relay(std::mem::take(&mut response.context));
    } else if client.can.add_context {
        response.context.extend(advice);
    } else {
        let new_command = response.rewritten.as_ref().and_then(|rewritten| rewritten.command.as_deref());
        context.tell_later(Some(call), new_command, [response.context.clone(), advice].concat());
        context.notices.relay(std::mem::take(&mut response.context));
    }
    context.notices.tell_about(&policy, &context.origin.session, response.objection.is_some());

    if leaves_trace {
        tracing::info!(
            event = "pre-tool-use",
            decision = decision.name(),
            rule = judgement.verdict.findings().first().map(|finding| &*finding.rule),
            other_rules = log::other_rules(&judgement.verdict),
            command = log::call(call, decision != Decision::Pass || policy.records_arguments()),
            rewritten = rewrite,
            message = judgement.logged_message(),
            problems = policy.problems.join("\n"),
            cwd = machine.folder(),
            project = policy.other_project,
            session = context.origin.session,
            digest = judgement.digest,
            save = saved.id,
            { log::CONTENT } = response.objection.as_ref().and_then(|_| grants::content(call)),
        );
    }
    // The process is about to end, which unmaps and frees all of this faster than dropping it would.
    std::mem::forget((policy, judgement));
    response
}

fn judge<'h>(
    call: &ToolCall,
    request: &ToolRequest,
    may_rewrite: bool,
    context: &mut Context,
    machine: &'h Machine,
    policy: &mut Policy,
) -> Judgement<'h> {
    let Action::Shell { command, .. } = &call.action else {
        let mut verdict = policy.judge_call(call, machine);
        let (new_call, advice) = match verdict.level() {
            Some(Level::Deny) => Default::default(),
            _ => documents::rewrite(
                call,
                request,
                may_rewrite && context.client.can.rewrite,
                context.client,
                machine,
                policy,
            ),
        };
        let on_new = new_call.as_ref().map(|new| policy.judge_call(&new.call, machine));
        let mut lines = Vec::new();
        if let Some(stricter) = on_new.filter(|second| second.level() > verdict.level()) {
            verdict = stricter;
            lines.push("The user's thesaurus changes this text, and this is about the result:".to_owned());
        }
        gates::hold(&mut verdict, call, context, machine, policy);
        lines.push(review::message(&verdict));
        return Judgement { message: lines.join("\n"), verdict, new_call, advice, ..Judgement::default() };
    };
    let command = Command::written_in(call.syntax, command, machine).with_input(&call.input);
    let Review { mut verdict, rewrite, advice, mut is_on_rewrite } = review::review(&command, policy, may_rewrite);
    let rewrite = rewrite.map(|rewrite| rewrite.command.text().to_owned());
    let mut patches = Vec::new();
    gates::hold(&mut verdict, call, context, machine, policy);
    for (folder, patch) in patches::in_shell(&command, context.client.protocol.patch_programs) {
        let on_patch = policy.judge_call(&patch, &machine.moved_to(&folder));
        patches.push((folder, patch, on_patch.level() >= Some(Level::Ask)));
        if on_patch.level() > verdict.level() {
            (verdict, is_on_rewrite) = (on_patch, false);
        }
    }
    let message = message(&verdict, rewrite.as_deref().filter(|_| is_on_rewrite));
    Judgement {
        verdict,
        message,
        rewrite,
        advice,
        is_on_rewrite,
        command: Some(command),
        patches,
        ..Judgement::default()
    }
}

/// `rewrite` is the command that the verdict is on, if that is not the agent's.
fn message(verdict: &Verdict, rewrite: Option<&str>) -> String {
    let message = review::message(verdict);
    match rewrite {
        Some(rewrite) => format!("The user's thesaurus turns this command into: {}\n{message}", excerpt(rewrite)),
        None => message,
    }
}

impl Judgement<'_> {
    /// The message without the commit messages that it quotes.
    fn logged_message(&self) -> String {
        let rewrite = self.rewrite.as_deref().filter(|_| self.is_on_rewrite);
        let rewrite = rewrite.map(|rewrite| RedactedCommand::new(rewrite, log::LONGEST_FIELD / 2).text);
        message(&self.verdict.without_subjects(), rewrite.as_deref())
    }

    /// Uses up the person's grant for the call, if it is stopped and there is one.
    fn with_grant(mut self, call: &ToolCall, kind: ToolKind, machine: &Machine, context: &Context) -> Self {
        self.digest = (self.verdict.level() >= Some(Level::Ask)).then(|| grants::digest(machine.folder(), call, kind));
        self.is_granted = self.digest.as_deref().is_some_and(|digest| context.delivery.take_grant(digest));
        // The client asks about each patch again, as a call of its own.
        let passes_on = self.is_granted && !context.delivery.is_repeat;
        for (folder, patch, _) in self.patches.iter().filter(|(.., is_stopped)| *is_stopped && passes_on) {
            _ = grants::give(&grants::digest(folder, patch, ToolKind::Patch));
        }
        self
    }

    /// The command that the agent is to run instead, in a client that would ignore a rewrite. There is none for a call
    /// that the person has allowed as it is, or if that command would be sent back in its turn.
    fn redirection(
        &mut self,
        client: &Client,
        may_ask: bool,
        machine: &Machine,
        policy: &mut Policy,
    ) -> Option<String> {
        if client.can.rewrite || !self.may_run(may_ask) {
            return None;
        }
        let command = self.rewrite.take().filter(|_| !self.is_granted)?;
        review::review(&Command::new(&command, machine), policy, true).rewrite.is_none().then_some(command)
    }

    fn may_run(&self, may_ask: bool) -> bool {
        let level = self.verdict.level();
        self.is_granted || level < Some(Level::Ask) || (level == Some(Level::Ask) && may_ask)
    }

    fn foresight(&self, call: &ToolCall, machine: &Machine) -> Foresight {
        let call = self.new_call.as_ref().map_or(call, |new| &new.call);
        let mut foresight =
            self.command.as_ref().map_or_else(|| Foresight::of_call(call, machine), Foresight::of_command);
        if let Some(rewrite) = &self.rewrite {
            foresight.stakes.extend(Foresight::of_command(&Command::new(rewrite, machine)).stakes);
        }
        for (folder, patch, _) in &self.patches {
            foresight.extend(Foresight::of_call(patch, &machine.moved_to(folder)));
        }
        foresight
    }
}

fn respond(
    Judgement { verdict, message, is_granted, .. }: &Judgement,
    saved: &save::Saved,
    request: &ToolRequest,
    client: &Client,
) -> CallResponse {
    let message = match &request.equivalent {
        Some(Equivalent { command, instead }) => {
            format!("{message}\n{} does as `{command}` here. {instead}", request.tool)
        }
        None => message.clone(),
    };
    let copy = saved.id.as_ref().filter(|_| saved.is_news && !is_granted);
    let copy = copy.map(|id| format!("checkrein saved what this discards, and `checkrein undo {id}` brings it back."));
    match verdict.level().filter(|_| !is_granted) {
        None => CallResponse { context: copy.into_iter().collect(), ..Default::default() },
        Some(Level::Warn) => {
            let context = [format!("Warning from {message}")].into_iter().chain(copy).collect();
            CallResponse { context, ..Default::default() }
        }
        Some(Level::Deny) => CallResponse::denial(message),
        Some(_) if client.can.ask && !request.is_from_skill => {
            // It stays an ask, because a program that drives the client may have its own way to put one to a person.
            let way_round = format!("This needs the user's approval. If they cannot be asked here, {HOW_TO_ALLOW}.");
            let lines: Vec<_> =
                [Some(message), copy, (!request.is_attended).then_some(way_round)].into_iter().flatten().collect();
            CallResponse { objection: Some(Objection::Ask(lines.join("\n"))), ..Default::default() }
        }
        Some(_) => {
            let place = if request.is_from_skill { "a skill" } else { client.title };
            CallResponse::denial(format!(
                "{message}\nThis needs the user's approval, which a hook cannot ask for in {place}. If they agree, {HOW_TO_ALLOW}."
            ))
        }
    }
}

fn logged_decision(response: &CallResponse, judgement: &Judgement) -> Decision {
    match response.objection {
        Some(Objection::Deny(_)) => Decision::Deny,
        Some(Objection::Ask(_)) => Decision::Ask,
        None if judgement.is_granted => Decision::Allowed,
        None if judgement.verdict.level().is_some() => Decision::Warn,
        None if judgement.rewrite.is_some() || judgement.new_call.is_some() => Decision::Rewrite,
        None => Decision::Pass,
    }
}

/// The rewrite, if any. `checkrein loop` has to know its session, so it is also told that if the client would not.
fn new_command(
    call: &ToolCall,
    rewrite: Option<&str>,
    request: &ToolRequest,
    context: &Context,
    machine: &Machine,
) -> Option<Rewritten> {
    let Action::Shell { command, .. } = &call.action else { return None };
    let command = rewrite.unwrap_or(command);
    let text = match context.client.protocol.exported_session_variable {
        Some(variable) if call.syntax == Syntax::Bash && runs_loop(command, machine) => {
            format!("export {variable}={}; {command}", shell_words::quote(&context.origin.session))
        }
        _ => rewrite?.to_owned(),
    };
    Some(Rewritten { input: request.input.with("command", &text).ok()?, command: Some(text) })
}

fn runs_loop(command: &str, machine: &Machine) -> bool {
    let is_loop =
        |words: &[String]| matches!(words, [program, first, ..] if program.ends_with("checkrein") && first == "loop");
    command.contains("checkrein loop") && Command::new(command, machine).runs().any(|run| is_loop(&run.words))
}

/// The start and end of a long command, which is enough for the model to know it by.
fn excerpt(command: &str) -> String {
    const EACH_END: usize = 1000;
    if command.len() <= 2 * EACH_END {
        return command.to_owned();
    }
    let (head, tail) = (command.floor_char_boundary(EACH_END), command.ceil_char_boundary(command.len() - EACH_END));
    format!("{} […] {}", &command[..head], &command[tail..])
}
