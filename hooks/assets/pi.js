// Hands the tool calls, prompts and stops of pi or omp to checkrein. `checkrein install pi` and `omp` write this file.
import { execFile } from "node:child_process";

// Flags such as "--kg", "bun" may be added to this line, and are kept on an upgrade.
const COMMAND = ["checkrein", "hook", "--client", "pi"];
const PUSH = "checkrein-push";
const SECONDS = { tool: 10, prompt: 10, stop: 60, checks: 60 };

/**
 * @typedef {import("@earendil-works/pi-coding-agent").ExtensionAPI} Api
 * @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context
 * @typedef {object} Reply
 * @property {"ask" | "deny" | "block"} [decision] Holds a tool call, or sends the agent back to work.
 * @property {string} [reason]
 * @property {object} [input] The rewritten input.
 * @property {string} [additionalContext] For the model.
 * @property {string} [systemMessage] For the person.
 */

/**
 * @param {object} message
 * @param {number} seconds
 * @returns {Promise<Reply>}
 */
const run = (message, seconds) =>
  new Promise((resolve, reject) => {
    const limits = { maxBuffer: Infinity, timeout: seconds * 1000 };
    const child = execFile(COMMAND[0], COMMAND.slice(1), limits, (error, output) => (error ? reject(error) : resolve(output)));
    // A call past the size limit is answered before it has all been read.
    child.stdin?.on("error", () => {}).end(JSON.stringify(message));
  }).then(JSON.parse);

/** @type {WeakSet<object>} The inputs that a copy of this file has seen. The user's and the project's share it. */
const judged = (/** @type {any} */ (globalThis)[Symbol.for("checkrein.judged")] ??= new WeakSet());

/** @param {Api} pi */
export default function (pi) {
  const isOmp = "zod" in pi;
  /** @type {Map<string, string>} What to tell the model, by tool call. */
  const notes = new Map();
  /** @type {Map<string, "compact" | "told">} Whether a session's context has the standing notes. */
  const contexts = new Map();

  /**
   * Fails open, but not silently. A handler that threw would deny the call.
   * @param {{ type: string, [key: string]: unknown }} event
   * @param {Context} ctx
   * @param {number} seconds
   * @returns {Promise<Reply>}
   */
  const ask = async (event, { cwd, hasUI, sessionManager, ui }, seconds) => {
    const ctx = { cwd, hasUI, isOmp, sessionId: sessionManager.getSessionId(), sessionFile: sessionManager.getSessionFile() };
    try {
      const reply = await run({ event, ctx }, seconds);
      if (reply.systemMessage) ui.notify(reply.systemMessage, "warning");
      return reply;
    } catch (error) {
      const warning = `checkrein did not run, so this went unchecked (${error}). Install it, and run: checkrein doctor`;
      ui.notify(warning, "warning");
      return event.type === "tool_call" ? { additionalContext: `${warning}\nTell the user.` } : {};
    }
  };

  /**
   * The start of a session takes no text, so this goes with the first message or result after it.
   * @param {Context} ctx
   */
  const sessionNotes = async (ctx) => {
    const session = ctx.sessionManager.getSessionId();
    const state = contexts.get(session);
    if (state === "told") return;
    contexts.set(session, "told");
    const isResumed = ctx.sessionManager.getEntries().some((entry) => entry.type === "message" && entry.message.role === "assistant");
    const reason = state ?? (isResumed ? "resume" : "startup");
    return (await ask({ type: "session_start", reason }, ctx, SECONDS.checks)).additionalContext;
  };

  pi.on("session_compact", (_, ctx) => void contexts.set(ctx.sessionManager.getSessionId(), "compact"));

  pi.on("before_agent_start", async (event, ctx) => {
    // Another extension can start the agent too, without a prompt.
    const reply = "prompt" in event ? await ask({ type: event.type, prompt: event.prompt }, ctx, SECONDS.prompt) : {};
    const content = [await sessionNotes(ctx), reply.additionalContext].filter(Boolean).join("\n\n");
    if (content) return { message: { customType: "checkrein", content, display: false } };
  });

  pi.on("tool_call", async ({ type, toolName, toolCallId, input }, ctx) => {
    if (judged.has(input)) return;
    judged.add(input);
    const reply = await ask({ type, toolName, toolCallId, input }, ctx, SECONDS.tool);
    const isApproved = reply.decision === "ask" && ctx.hasUI && (await ctx.ui.confirm("Run this call?", reply.reason ?? ""));
    if (reply.decision && !isApproved) return { block: true, reason: `Blocked by a hook. ${reply.reason}` };
    // The client keeps its own reference to the input, so a new object would be ignored.
    Object.assign(input, reply.input);
    if (reply.additionalContext) notes.set(toolCallId, reply.additionalContext);
  });

  pi.on("tool_result", async (event, ctx) => {
    const { type, toolName, toolCallId, input, content, structuredContent } = event;
    const checked = await ask({ type, toolName, toolCallId, input }, ctx, SECONDS.checks);
    const text = [notes.get(toolCallId), checked.additionalContext, await sessionNotes(ctx)].filter(Boolean).join("\n\n");
    notes.delete(toolCallId);
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });

  if (isOmp) {
    /** @type {any} */ (pi).on("session_stop", async (/** @type {any} */ event, /** @type {Context} */ ctx) => {
      const { type, last_assistant_message, stop_hook_active } = event;
      const { reason } = await ask({ type, last_assistant_message, stop_hook_active }, ctx, SECONDS.stop);
      if (reason) return { decision: "block", reason };
    });
    return;
  }

  pi.on("agent_before_settle", async ({ type, outcome, entries }, ctx) => {
    const branch = ctx.sessionManager.getBranch();
    const turn = branch.slice(branch.findLastIndex((entry) => entry.type === "message" && entry.message.role === "user") + 1);
    const stop_hook_active = turn.some((entry) => entry.type === "custom_message" && entry.customType === PUSH);
    const messages = turn.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
    const last_assistant_message = messages.findLast((message) => message.role === "assistant");
    const { reason } = await ask({ type, outcome, last_assistant_message, stop_hook_active }, ctx, SECONDS.stop);
    if (!reason) return;
    return { entries: [...entries, { type: "custom_message", customType: PUSH, content: reason, display: true }], continue: true };
  });
}
