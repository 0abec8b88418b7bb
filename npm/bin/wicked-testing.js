#!/usr/bin/env node
// Starts this machine's binary, which the package carries, and passes on its streams, its signals and its ending.
"use strict";

const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const EXIT_ERROR = 3;
const onWindows = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const SIGNALS = onWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** @param {string} message */
function fail(message) {
  console.error(`wicked-testing: ${message}`);
  process.exitCode = EXIT_ERROR;
}

/**
 * @param {number | null} code
 * @param {NodeJS.Signals | null} signal
 */
function endAlike(code, signal) {
  if (signal === null) {
    process.exitCode = code ?? EXIT_ERROR;
    return;
  }
  // The code stands in for a signal that Node ignores, such as SIGPIPE.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}

/** @param {string} binary */
function run(binary) {
  for (const signal of SIGNALS) {
    // A Windows console tells the child itself, and there kill() would leave it no time to clean up.
    process.on(signal, () => onWindows || child.kill(signal));
  }
  const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}; install the package again`));
  child.on("exit", endAlike);
}

const target = `${onWindows ? "windows" : process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
const binary = join(__dirname, "..", "native", target, onWindows ? "wicked-testing.exe" : "wicked-testing");
if (existsSync(binary)) {
  run(binary);
} else {
  fail(`this package has no binary for ${target}; build one from a clone, with \`go install ./cmd/wicked-testing\``);
}
