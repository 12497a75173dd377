// A node:test reporter that writes each test as a line of JSON, in a file of its own.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export default async function* (events) {
  const folder = process.env.NOSAYSO_REPORTS;
  const report = folder && join(folder, `node.${randomUUID()}.jsonl`);
  const titles = [];
  const crashes = new Map();
  if (report) appendFileSync(report, "");
  for await (const { type, data } of events) {
    const file = data?.file?.startsWith("file:") ? fileURLToPath(data.file) : (data?.file ?? "");
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") crashes.set(resolve(file), data.message.match(/^\w*Error\b.*/m)?.[0] ?? crashes.get(resolve(file)));
    if (!report || (type !== "test:pass" && type !== "test:fail")) continue;

    const error = data.details?.error;
    const status = data.skip || data.todo ? "skipped" : type === "test:pass" ? "passed" : "failed";
    // Node counts a file as a test when it has no tests, or when its process fails.
    const isFile = resolve(data.name) === resolve(file);
    const isGroup = isFile || data.details?.type === "suite";
    if (isGroup && (status !== "failed" || error?.failureType === "subtestsFailed")) continue;
    const title = isFile ? "" : [...titles.slice(0, data.nesting), data.name].join(" > ");
    const detail = status === "failed" ? (isFile && crashes.get(resolve(file))) || said(error?.cause ?? error) : "";
    const line = { file, title, status, name: isFile ? "" : data.name, line: data.line ?? 0, detail, broken: isFile };
    appendFileSync(report, JSON.stringify(line) + "\n");
  }
}

function said(error) {
  const lines = String(error?.message ?? error ?? "").split("\n").filter((line) => line.trim());
  if (!lines[0]?.endsWith(":")) return lines[0] ?? "";
  return lines.filter((line) => !line.startsWith("+ actual")).join(" ");
}
