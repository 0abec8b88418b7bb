// Runs a scenario's steps through wicked-steps.sh.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");
const os = require("node:os");
const path = require("node:path");

const root = path.resolve(__dirname, {{root}});

function freePort() {
  return new Promise((resolve, reject) => {
    const server = net.createServer().on("error", reject);
    server.listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => resolve(String(port)));
    });
  });
}

// withShell runs body, cleans up, and gives the words of a step that said SKIP, if one did.
async function withShell(timeout, pairs, body) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "wicked-steps-"));
  const given = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
  const env = { ...process.env, ...given, WT_TMP: path.join(dir, "tmp"), WT_PORT: await freePort() };
  fs.mkdirSync(env.WT_TMP);
  const call = (action, ...args) =>
    spawnSync("bash", [path.join(__dirname, "wicked-steps.sh"), action, dir, ...args], { cwd: root, env, encoding: "utf8", maxBuffer: Infinity });
  const succeeded = (ended) => {
    if (ended.status !== 0) throw ended.error ?? new Error(ended.stderr);
    return ended.stdout;
  };
  const execute = (name, script) => {
    fs.writeFileSync(path.join(dir, `${name}.sh`), script);
    return call("run", name, timeout);
  };
  let steps = 0, skip, cleanup, last = "";
  try {
    body({
      cleanup: (script) => (cleanup = script),
      file: (name) => succeeded(call("file", name)),
      run(script) {
        const name = `step-${++steps}`;
        const ended = execute(name, script);
        if (ended.status === 77) {
          skip = ended.stderr;
          return { skipped: true };
        }
        succeeded(ended);
        const [stdout, stderr, code] = ["stdout", "stderr", "code"].map((part) => fs.readFileSync(path.join(dir, `${name}.${part}`), "utf8"));
        last = stdout + (stdout && stderr && !stdout.endsWith("\n") ? "\n" : "") + stderr;
        return { stdout, stderr, code, output: last };
      },
    });
  } catch (error) {
    console.log(last.slice(0, 2000));
    throw error;
  } finally {
    if (cleanup) execute("cleanup", cleanup);
    call("close");
    fs.rmSync(dir, { recursive: true, force: true });
  }
  return skip;
}

const chomp = (text) => text.replace(/\r?\n$/, "");

const lines = (text) => text.split("\n").filter((line) => line.trim());

function matches(text, pattern) {
  return new RegExp(pattern, "u").test(text.replace(/\n$/, "")) || [...text.matchAll(new RegExp(pattern, "gu"))].some(([found]) => found);
}

function children(node, step) {
  if (node === null || typeof node !== "object") return [];
  if (step === null) return Object.values(node);
  if (Array.isArray(node)) return node.filter((_, i) => step === i || step === i - node.length);
  return typeof step === "string" && Object.hasOwn(node, step) ? [node[step]] : [];
}

const sorted = (_, value) => (value && typeof value === "object" && !Array.isArray(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value);

// jsonAt gives the different values at a path of names, indexes and null for every member, each as JSON.
function jsonAt(text, ...steps) {
  const nodes = steps.reduce((found, step) => found.flatMap((node) => children(node, step)), [JSON.parse(text)]);
  return [...new Set(nodes.map((node) => JSON.stringify(node, sorted)))];
}

module.exports = { withShell, chomp, lines, matches, jsonAt };
