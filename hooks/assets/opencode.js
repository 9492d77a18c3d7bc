// Hands opencode's tool calls, prompts and stops to checkrein. `checkrein install opencode` writes this file.
import { execFile } from "node:child_process";

// Flags such as "--kg", "bun" may be added to this line, and are kept on an upgrade.
const COMMAND = ["checkrein", "hook", "--client", "opencode"];
const TOOLS = ["bash", "write", "edit", "apply_patch", "read", "grep", "glob", "webfetch", "websearch", "task", "skill", "todowrite"];
const CHANGING_TOOLS = ["bash", "write", "edit", "apply_patch"];
const SECONDS = { tool: 10, prompt: 10, error: 30, idle: 60, checks: 60 };
const ARGUMENTS_FOLLOW = "<!-- arguments -->";

/**
 * @typedef {object} Reply
 * @property {"deny" | "block"} [decision] Stops a tool call, or sends the agent back to work.
 * @property {string} [reason]
 * @property {string} [command] The rewritten command.
 * @property {object} [args] The rewritten arguments of a file tool.
 * @property {string} [additionalContext] For the model.
 * @property {string} [systemMessage] For the person.
 */

/**
 * @param {object} event
 * @param {number} seconds
 * @returns {Promise<Reply>}
 */
const run = (event, seconds) =>
  new Promise((resolve, reject) => {
    const child = execFile(COMMAND[0], COMMAND.slice(1), { maxBuffer: Infinity }, (error, output) => {
      clearTimeout(timer);
      error ? reject(error) : resolve(output);
    });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      reject(new Error(`no answer in ${seconds} seconds`));
    }, seconds * 1000);
    // A call past the size limit is answered before it has all been read.
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  }).then(JSON.parse);

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Checkrein = async ({ client, directory }) => {
  /** @type {Set<string>} Sessions whose prompt has not yet ended in an error or a stop. Idle can come twice. */
  const working = new Set();
  /** @type {Map<string, string>} What to tell the model, by tool call. */
  const notes = new Map();
  /** @type {Map<string, "startup" | "compact" | "told">} Why a session's context lacks the notes, if it does. */
  const contexts = new Map();

  /** @param {string} message */
  const tell = (message) => void client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});

  /**
   * Fails open, but not silently.
   * @param {object} event
   * @param {number} seconds
   * @returns {Promise<Reply>}
   */
  const ask = async (event, seconds) => {
    try {
      const reply = await run({ ...event, cwd: directory }, seconds);
      if (reply.systemMessage) tell(reply.systemMessage);
      return reply;
    } catch (error) {
      const isMissing = /** @type {NodeJS.ErrnoException} */ (error).code === "ENOENT";
      const advice = isMissing ? "Install checkrein, and put it on your PATH." : "`checkrein doctor` may say why.";
      const warning = `checkrein did not run, so this went unchecked (${error}). ${advice}`;
      tell(warning);
      // The model hears of it once for each call. The other events have a type.
      return "type" in event ? {} : { additionalContext: `${warning} Tell the user.` };
    }
  };

  /**
   * opencode has no event for a session's start, so this goes with the first message or result after it.
   * @param {string} sessionID
   */
  const sessionNotes = async (sessionID) => {
    const source = contexts.get(sessionID) ?? "startup";
    contexts.set(sessionID, "told");
    if (source === "told") return;
    return (await ask({ type: "session.start", properties: { sessionID }, source }, SECONDS.checks)).additionalContext;
  };

  /** @param {{ type: string, properties: { sessionID: string } }} event */
  const onIdle = async (event) => {
    const path = { id: event.properties.sessionID };
    if (!working.delete(path.id) || (await client.session.get({ path })).data?.parentID) return;
    const last = (await client.session.messages({ path, query: { limit: 1 } })).data?.at(-1);
    // After an abort or a refused permission it was the person who ended the turn.
    if (last?.info.role !== "assistant" || last.info.error || last.info.finish !== "stop" || last.info.summary) return;
    const text = last.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
    const { mode: agent, providerID, modelID } = last.info;
    const { reason } = await ask({ ...event, agent, last_assistant_message: text }, SECONDS.idle);
    if (!reason || working.has(path.id)) return;
    // Left out, these would be the defaults, and a push could hand the session to an agent with more permissions.
    const same = { agent, model: { providerID, modelID }, ...("variant" in last.info && { variant: last.info.variant }) };
    await client.session.promptAsync({ path, body: { ...same, parts: [{ type: "text", text: reason, synthetic: true }] } });
  };

  return {
    "tool.execute.before": async (input, output) => {
      // An MCP server's tool is named by the server, an underscore and the tool.
      if (!TOOLS.includes(input.tool) && !input.tool.includes("_")) return;
      const reply = await ask({ input, output, takes_args: true }, SECONDS.tool);
      if (reply.decision) throw new Error(reply.reason);
      // opencode keeps its own reference to the arguments, so a new object would be ignored.
      if (reply.command !== undefined) output.args.command = reply.command;
      Object.assign(output.args, reply.args);
      if (reply.additionalContext) notes.set(input.callID, reply.additionalContext);
    },
    "tool.execute.after": async (input, output) => {
      const checked = CHANGING_TOOLS.includes(input.tool) ? await ask({ type: "tool.execute.after", input }, SECONDS.checks) : {};
      const texts = [notes.get(input.callID), checked.additionalContext, await sessionNotes(input.sessionID)];
      notes.delete(input.callID);
      for (const text of texts.filter(Boolean)) {
        if ("content" in output && Array.isArray(output.content)) output.content.push({ type: "text", text });
        else output.output += `\n\n${text}`;
      }
    },
    "shell.env": async ({ sessionID }, output) => {
      if (sessionID) output.env.OPENCODE_SESSION_ID = sessionID;
    },
    // opencode runs any !`…` in the arguments that it puts into a template, so ours are added after that.
    "command.execute.before": async (input, { parts }) => {
      for (const part of parts) {
        if (part.type === "text" && part.text.endsWith(ARGUMENTS_FOLLOW)) part.text += `\n${input.arguments}`;
      }
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      working.add(sessionID);
      const prompt = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
      const reply = await ask({ type: "chat.message", properties: { sessionID }, prompt }, SECONDS.prompt);
      const standing = await sessionNotes(sessionID);
      const text = [standing, reply.additionalContext].filter(Boolean).join("\n\n");
      // Parts are stored in the order of their ids.
      const id = `${parts.at(-1)?.id ?? "prt_"}n`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    event: async ({ event }) => {
      if (event.type === "session.error") {
        working.delete(event.properties.sessionID ?? "");
        await ask(event, SECONDS.error);
      } else if (event.type === "session.compacted") {
        contexts.set(event.properties.sessionID, "compact");
      } else if (event.type === "session.idle") {
        await onIdle(event).catch((error) => tell(`checkrein could not check this stop (${error}).`));
      }
    },
  };
};
