#!/usr/bin/env node
// Starts the native binary, which npm installs as a package of its own for this platform.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const platformPackage = `checkrein-${process.platform}-${process.arch}`;

/** @returns {string | undefined} */
function findBinary() {
  const name = process.platform === "win32" ? "checkrein.exe" : "checkrein";
  try {
    return createRequire(import.meta.url).resolve(`${platformPackage}/${name}`);
  } catch {
    return undefined;
  }
}

/**
 * Points the link that started this script at the binary, so that a hook found on PATH does not wait for Node.js.
 * npm upgrades such a link only if it still leads into this package.
 * @param {string} binary
 */
function stepAside(binary) {
  const link = process.argv[1];
  const ownFolder = path.dirname(fileURLToPath(import.meta.url)) + path.sep;
  if (!binary.startsWith(ownFolder) || !fs.lstatSync(link).isSymbolicLink()) return;
  const draft = `${link}.${process.pid}`;
  try {
    fs.symlinkSync(path.relative(fs.realpathSync(path.dirname(link)), binary), draft);
    fs.renameSync(draft, link);
  } catch {
    // The folder is root's. All still works, through this script.
  }
}

const binary = findBinary();
if (!binary) {
  process.stderr.write(
    `checkrein: the package ${platformPackage} is missing. Either there is none for this platform, ` +
      "or optional dependencies were left out: install checkrein again without --omit=optional.\n",
  );
  process.exit(1);
}
stepAside(binary);
const { status, signal, error } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (error) process.stderr.write(`checkrein: ${error.message}\n`);
if (signal) process.kill(process.pid, signal);
process.exit(status ?? 1);
