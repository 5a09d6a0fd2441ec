#!/usr/bin/env node
// Runs the binary from this platform's package, as if the caller had started it.
"use strict";
const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;
const path = require("node:path");

const onWindows = process.platform === "win32";

/** @param {string} problem @param {string} fix @returns {never} */
function fail(problem, fix) {
  console.error(`error: ${problem}\n  fix: ${fix}`);
  process.exit(1);
}

/** @param {string} request @returns {string | undefined} */
function resolved(request) {
  try {
    return require.resolve(request);
  } catch {
    return undefined;
  }
}

/** @returns {string} */
function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@tfsynth/${platform}`;
  const version = require(path.join(__dirname, "package.json")).optionalDependencies[name];
  if (!version) fail(`tfsynth has no package for ${platform}`, "build it with Go");
  const manifest = resolved(`${name}/package.json`);
  if (!manifest || require(manifest).version !== version) {
    const fix = `install tfsynth-${platform}-${version}.tgz too, and do not leave out optional dependencies`;
    fail(`tfsynth's binary is in the package ${name} ${version}, which is not installed`, fix);
  }
  return path.join(path.dirname(manifest), onWindows ? "tfsynth.exe" : "tfsynth");
}

/**
 * Starts an idle process that tells a signal to our whole group, as Ctrl-C is, from one to us alone: it dies of the first kind only.
 * @param {string} ifOrphaned is a command that it runs if we are killed.
 * @returns {() => Promise<boolean>} what dismisses it, and says whether it was still alive.
 */
function startWitness(ifOrphaned) {
  const idle = spawn("/bin/sh", ["-c", `read _ || ${ifOrphaned}`], { stdio: ["pipe", "ignore", "ignore"] });
  /** @type {Promise<boolean>} */
  const survived = new Promise((resolve) => idle.on("error", () => resolve(true)).on("exit", (code) => resolve(code === 0)));
  idle.stdin.on("error", () => {}); // it may be dead
  return () => {
    idle.stdin.end("\n");
    return survived;
  };
}

let wasSignalled = false;

/**
 * The binary must get each signal once, since an engine takes a second for the order to stop without saving its state.
 * On Windows the console sends all of them to both of us, and we only have to outlive it.
 * @param {NodeJS.Signals} signal
 * @returns {Promise<void>}
 */
async function passOn(signal) {
  if (!dismissWitness) return;
  wasSignalled = true;
  const cameToUsAlone = dismissWitness();
  dismissWitness = startWitness(":");
  if (await cameToUsAlone) child.kill(signal);
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"]) process.on(signal, passOn);

// npm passes a signal to the shell that it has started us with, which may just die of it.
if (process.env.npm_lifecycle_event) {
  const parent = process.ppid;
  setInterval(() => wasSignalled || process.ppid === parent || passOn("SIGTERM"), 100).unref();
}

const binary = findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
let dismissWitness = onWindows || !child.pid ? undefined : startWitness(`kill -s TERM ${child.pid}`);

child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`, "install tfsynth again"));
child.on("exit", (code, signal) => {
  process.exitCode = signal ? 128 + signals[signal] : (code ?? 1);
  dismissWitness?.();
  dismissWitness = undefined;
});
