// Written by `nosayso init`, and again by `nosayso repair`. Hands OpenCode's events to nosayso and acts on its replies.
// OpenCode denies a call on any exception, so only a Refusal leaves a handler. Without nosayso, nothing happens.
import { execFile, spawnSync } from "node:child_process";

const HOOK = {};

// `opencode run` exits once the session is idle, so there a stop is refused before the agent's loop has ended.
const HEADLESS = process.argv.slice(2).includes("run");

class Refusal extends Error {}

function parsed(output) {
  try {
    const reply = JSON.parse(output);
    const specific = reply.hookSpecificOutput ?? {};
    const block = specific.permissionDecisionReason ?? reply.reason;
    return { block, advice: specific.additionalContext, receipt: reply.systemMessage };
  } catch {
    return {};
  }
}

function harmless(handler) {
  return async (...given) => {
    try {
      await handler(...given);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
  };
}

export const nosayso = async ({ client, directory }) => {
  const [program, ...args] = HOOK.argv;
  const sessions = new Map();
  const advised = new Map();

  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => ({}));
      const parent = found.data?.parentID;
      const root = parent ? (await sessionOf(parent)).root : id;
      if (!sessions.has(id)) sessions.set(id, { id, root });
    }
    return sessions.get(id);
  }

  function request(name, session, fields) {
    const actor = session.id === session.root ? {} : { agent_id: session.id, agent_type: session.asked?.agent };
    const common = { hook_event_name: name, session_id: session.root, cwd: directory };
    const input = JSON.stringify({ ...common, ...actor, ...fields });
    return [input, { cwd: directory, timeout: 1000 * HOOK.seconds[name], windowsHide: true, encoding: "utf8" }];
  }

  function show(message) {
    if (message && HEADLESS) console.error(message);
    else if (message) client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
  }

  async function tell(name, session, fields) {
    const [input, options] = request(name, session, fields);
    const output = await new Promise((resolve) => {
      const child = execFile(program, args, options, (_, stdout) => resolve(stdout));
      child.stdin.on("error", () => {}).end(input);
    });
    const reply = parsed(output);
    show(reply.receipt);
    return reply;
  }

  // The last step, once, if it called no tool. An interrupted turn has none.
  function closing(session) {
    const step = session.step;
    if (!step?.final || step.judged) return undefined;
    step.judged = true;
    return { message_id: step.id, last_assistant_message: step.text };
  }

  // Without the agent and the model, OpenCode would go on with its default ones.
  function sendBack(session, text, noReply = false) {
    const { agent, model, variant = model?.variant } = session.asked ?? {};
    const body = { agent, model, variant, noReply, parts: [{ type: "text", text, metadata: { nosayso: true } }] };
    return client.session.prompt({ path: { id: session.id }, body });
  }

  // Events are not awaited. Only holding the whole process keeps the loop from ending while the checks run.
  function stopInLoop(session) {
    const fields = closing(session);
    if (!fields) return undefined;
    const [input, options] = request("Stop", session, fields);
    const { block, receipt } = parsed(spawnSync(program, args, { ...options, input }).stdout);
    show(receipt);
    return block && sendBack(session, block, true);
  }

  async function stopAtIdle(session) {
    const fields = closing(session);
    const { block } = fields ? await tell("Stop", session, fields) : {};
    if (block) await sendBack(session, block);
  }

  async function stopSubagent(session, result) {
    for (let fields = closing(session); fields; fields = closing(session)) {
      const { block } = await tell("SubagentStop", session, fields);
      if (!block) return;
      await sendBack(session, block);
      const [old, now] = [fields.last_assistant_message, session.step.text];
      result.output = old && result.output.includes(old) ? result.output.replace(old, () => now) : now;
    }
  }

  function stepOf(session, id) {
    if (session.step?.id !== id) session.step = { id, text: "" };
    return session.step;
  }

  function follow({ type, properties }) {
    const { part, info } = properties;
    const session = sessions.get(properties.sessionID ?? part?.sessionID ?? info?.sessionID);
    if (!session) return undefined;
    const isMain = session.id === session.root;
    // Some providers say "stop" at a step that called a tool.
    if (type === "message.part.updated" && part.type === "tool" && part.state.status === "pending") {
      stepOf(session, part.messageID).called = true;
    }
    if (type === "message.updated" && info.role === "assistant" && !(info.id < session.step?.id)) {
      const step = stepOf(session, info.id);
      const goesOn = [undefined, "tool-calls", "unknown"].includes(info.finish) || step.called;
      step.final = !(goesOn || info.summary || info.error);
      if (HEADLESS && isMain) return stopInLoop(session);
    }
    return type === "session.idle" && isMain ? stopAtIdle(session) : undefined;
  }

  return {
    "chat.message": harmless(async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID);
      if (parts[0]?.metadata?.nosayso) return; // Our own refusal, which must be saved before the loop ends.
      const isNew = !session.asked && session.id === session.root;
      session.asked = message;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const start = isNew ? await tell("SessionStart", session, { message_id: message.id }) : {};
      const reply = await tell("UserPromptSubmit", session, { message_id: message.id, prompt: typed.join("\n") });
      if (reply.block) {
        show(reply.block); // All that OpenCode shows of the exception is a server error.
        throw new Refusal(reply.block);
      }
      const text = [start.advice, reply.advice].filter(Boolean).join("\n");
      const id = `${parts.at(-1).id}n`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),

    "tool.execute.before": harmless(async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_use_id: callID, tool_name: tool, tool_input: args };
      const { block, advice } = await tell("PreToolUse", await sessionOf(sessionID), call);
      if (block) throw new Refusal(block);
      if (advice) advised.set(callID, advice);
    }),

    "tool.execute.after": harmless(async ({ tool, sessionID, callID, args }, result) => {
      const subagent = tool === "task" && sessions.get(result?.metadata?.sessionId);
      if (subagent) await stopSubagent(subagent, result);
      const response = tool === "bash" ? { output: result.output, exit: result.metadata?.exit } : {};
      const call = { tool_use_id: callID, tool_name: tool, tool_input: args, tool_response: response };
      const reply = await tell("PostToolUse", await sessionOf(sessionID), call);
      const advice = [advised.get(callID), reply.advice].filter(Boolean).join("\n");
      advised.delete(callID);
      if (advice && typeof result.output === "string") result.output += `\n\n${advice}`;
    }),

    "experimental.session.compacting": harmless(async ({ sessionID }) => {
      await tell("PreCompact", await sessionOf(sessionID), {});
    }),

    "experimental.text.complete": harmless(async ({ sessionID, messageID }, { text }) => {
      const step = stepOf(sessions.get(sessionID), messageID);
      step.text = step.text ? `${step.text}\n${text}` : text;
    }),

    event: harmless(({ event }) => follow(event)),
  };
};
