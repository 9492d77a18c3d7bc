//! A tool call that is about to run.

use checkrein_engine::{Action, Command, Host, Level, ToolCall, Verdict};

use super::context::Context;
use super::patches;
use crate::clients::client::Client;
use crate::clients::event::ToolRequest;
use crate::clients::response::{CallResponse, NewCommand, Objection};
use crate::clients::tools::ToolKind;
use crate::policy::Policy;
use crate::policy::graphs::GraphName;
use crate::policy::review::{self, Review};
use crate::state::grants;
use crate::state::log::{self, Decision};
use crate::sys::machine::Machine;

/// What the policy makes of a call.
#[derive(Default)]
struct Judgement {
    verdict: Verdict,
    /// The verdict as the agent is told it.
    message: String,
    rewrite: Option<String>,
    /// The digests of the stopped patches in a command. The client asks about each again, as a call of its own.
    stopped_patches: Vec<String>,
}

pub fn handle(context: &mut Context, call: &ToolCall, kind: ToolKind, request: &ToolRequest) -> CallResponse {
    let (client, machine) = (context.client, machine_for(call, request, context));
    let mut policy = Policy::load(machine.path(), &context.options.graphs);
    if context.options.for_terraphim && policy.graphs().is_empty() {
        policy.extra_graphs = GraphName::of_terraphim();
    }
    let may_rewrite = client.can.rewrite && request.accepts_rewrite;

    // Guard, replace, and guard the result.
    let judgement = judge(call, may_rewrite, client, &machine, &mut policy);
    let level = judgement.verdict.level();

    // The person may have allowed exactly this call.
    let digest = (level >= Some(Level::Ask)).then(|| grants::digest(machine.folder(), call, kind));
    let is_granted = digest.as_deref().is_some_and(grants::take);
    if is_granted {
        judgement.stopped_patches.iter().for_each(|patch| _ = grants::give(patch));
    }

    let mut response = respond(&judgement, is_granted, client);
    let decision = logged_decision(&response, &judgement, is_granted);
    // A grant is for the command as the person saw it, and not for a rewrite that a rule denies.
    let rewrite = judgement.rewrite.as_deref().filter(|_| decision != Decision::Deny && level != Some(Level::Deny));
    if may_rewrite && decision != Decision::Deny {
        response.new_command = new_command(call, rewrite, request, context, &machine);
    }
    if let Some(rewrite) = rewrite {
        let notice = "checkrein applied the user's preferred terms, so the command runs as";
        response.context.push(format!("{notice}: {}", excerpt(rewrite)));
    }
    if !client.can.add_context {
        context.notices.relay(std::mem::take(&mut response.context));
    }
    context.notices.tell_about(&policy, &context.origin.session, response.objection.is_some());

    if !context.is_trial() {
        tracing::info!(
            event = "pre-tool-use",
            decision = decision.name(),
            rule = judgement.verdict.findings().first().map(|finding| &*finding.rule),
            command = call.to_string(),
            rewritten = rewrite,
            message = judgement.message,
            problems = policy.problems.join("\n"),
            cwd = machine.folder(),
            session = context.origin.session,
            digest,
            { log::CONTENT } = response.objection.as_ref().and_then(|_| grants::content(call)),
        );
    }
    // The process is about to end, which unmaps and frees all of this faster than dropping it would.
    std::mem::forget(policy);
    response
}

fn machine_for(call: &ToolCall, request: &ToolRequest, context: &Context) -> Machine {
    let machine = Machine::at(context.origin.folder.as_deref());
    match (&request.folder, &call.action) {
        (Some(folder), _) | (_, Action::Shell { folder: Some(folder), .. }) => machine.moved_to(folder),
        _ => machine,
    }
}

fn judge(call: &ToolCall, may_rewrite: bool, client: &Client, machine: &Machine, policy: &mut Policy) -> Judgement {
    let Action::Shell { command, .. } = &call.action else {
        let verdict = policy.judge_call(call, machine);
        return Judgement { message: review::message(&verdict), verdict, ..Judgement::default() };
    };
    let command = Command::new(command, machine);
    let Review { mut verdict, rewrite, mut is_on_rewrite } = review::review(&command, policy, may_rewrite);
    let rewrite = rewrite.map(|rewrite| rewrite.command.text().to_owned());
    let mut stopped_patches = Vec::new();
    for (folder, patch) in patches::in_shell(&command, client.protocol.patch_programs) {
        let on_patch = policy.judge_call(&patch, &machine.moved_to(&folder));
        if on_patch.level() >= Some(Level::Ask) {
            stopped_patches.push(grants::digest(&folder, &patch, ToolKind::Patch));
        }
        if on_patch.level() > verdict.level() {
            (verdict, is_on_rewrite) = (on_patch, false);
        }
    }
    std::mem::forget(command);
    let mut message = review::message(&verdict);
    if let Some(rewrite) = rewrite.as_ref().filter(|_| is_on_rewrite) {
        message = format!("The user's thesaurus turns this command into: {}\n{message}", excerpt(rewrite));
    }
    Judgement { verdict, message, rewrite, stopped_patches }
}

fn respond(Judgement { verdict, message, .. }: &Judgement, is_granted: bool, client: &Client) -> CallResponse {
    match verdict.level().filter(|_| !is_granted) {
        None => CallResponse::default(),
        Some(Level::Warn) => CallResponse { context: vec![format!("Warning from {message}")], ..Default::default() },
        Some(Level::Deny) => CallResponse::denial(message.clone()),
        Some(_) if client.can.ask => {
            CallResponse { objection: Some(Objection::Ask(message.clone())), ..Default::default() }
        }
        Some(_) => CallResponse::denial(format!(
            "{message}\nThis needs the user's approval, which a hook cannot ask for in {}. If they agree, they can \
             run `checkrein allow` in a terminal of their own, and the same call then passes once.",
            client.title
        )),
    }
}

fn logged_decision(response: &CallResponse, judgement: &Judgement, is_granted: bool) -> Decision {
    match response.objection {
        Some(Objection::Deny(_)) => Decision::Deny,
        Some(Objection::Ask(_)) => Decision::Ask,
        None if is_granted => Decision::Allowed,
        None if judgement.verdict.level().is_some() => Decision::Warn,
        None if judgement.rewrite.is_some() => Decision::Rewrite,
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
) -> Option<NewCommand> {
    let Action::Shell { command, .. } = &call.action else { return None };
    let command = rewrite.unwrap_or(command);
    let text = match context.client.protocol.exported_session_variable {
        Some(variable) if runs_loop(command, machine) => {
            format!("export {variable}={}; {command}", shell_words::quote(&context.origin.session))
        }
        _ => rewrite?.to_owned(),
    };
    Some(NewCommand { input: request.input.with("command", &text).ok()?, text })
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
