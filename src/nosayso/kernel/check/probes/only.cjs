// Loaded into every Node process of a check. `node --test` gives each test file a process of its own.
if (process.env.NODE_TEST_CONTEXT && process.env.NOSAYSO_REPORTS) {
  const { realpathSync } = require("node:fs");
  const { sep } = require("node:path");
  const only = JSON.parse(process.env.NOSAYSO_ONLY ?? "[]");
  if (only.length && !only.some((path) => (realpathSync(process.argv[1]) + sep).startsWith(path + sep))) process.exit(0);
  // A test may itself run tests that are meant to fail.
  delete process.env.NOSAYSO_REPORTS;
}
