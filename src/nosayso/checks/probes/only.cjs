// Loaded into every Node process of a check. `node --test` gives each test file a process of its own.
if (process.env.NODE_TEST_CONTEXT && process.env.NOSAYSO_REPORTS) {
  const { realpathSync, writeFileSync } = require("node:fs");
  const { sep } = require("node:path");
  const only = JSON.parse(process.env.NOSAYSO_ONLY ?? "[]");
  if (only.length && !only.some((path) => (realpathSync(process.argv[1]) + sep).startsWith(path + sep))) process.exit(0);
  // Where a sandbox forbids socket calls, as Codex's does, Node cannot tell what its output is and drops the results.
  for (const stream of [process.stdout, process.stderr].filter((stream) => !stream._type)) {
    stream._write = (chunk, _encoding, done) => done(writeFileSync(stream.fd, chunk));
  }
  // A test may itself run tests that are meant to fail.
  delete process.env.NOSAYSO_REPORTS;
}
