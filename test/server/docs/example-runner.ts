import { execFile } from "node:child_process";
import { stripTypeScriptTypes } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { rootDirectory } from "../../../bin/build.ts";

/**
 * Makes an HTTP error fail the example, and defines `colloquy` and `soat` as shell functions instead of installing
 * them.
 */
const PRELUDE = `set -euo pipefail
curl() { command curl --silent --show-error --fail-with-body --noproxy '*' "$@"; }
colloquy() { "$NODE" "$ROOT/bin/start.ts" "$@"; }
soat() { "$NODE" "$ROOT/node_modules/.bin/soat" "$@"; }
`;

const modulePaths = { "colloquy/client": join(rootDirectory, "shared/client/index.ts") };

/** Replaces placeholders such as `disc_…` with real ids, and the documented server URL with `url`. */
function fillPlaceholders(code, { url, placeholders }) {
  let text = code.replace(/http:\/\/127\.0\.0\.1:8787|https:\/\/colloquy\.example\.com/g, url);
  for (const [placeholder, value] of Object.entries(placeholders)) text = text.replaceAll(placeholder, value);
  if (/https?:\/\//.test(text.replaceAll(url, "")))
    throw new Error(`The example contains a URL outside ${url}:\n${text}`);
  return text;
}

async function runShell(code, { directory, variables }) {
  const env = { PATH: process.env.PATH, HOME: directory, NODE: process.execPath, ROOT: rootDirectory, ...variables };
  const { stderr } = await promisify(execFile)("bash", ["-c", PRELUDE + code], { cwd: directory, env }).catch(
    (error) => {
      throw new Error(`${code}\n${error.stdout}\n${error.stderr}`);
    },
  );
  // A failure inside `$(…)` does not stop the shell.
  if (stderr.includes("command not found")) throw new Error(stderr);
}

async function runScript(code, { scope }) {
  const body = stripTypeScriptTypes(code).replace(/^import (\{.+\}) from (".+");$/gm, "const $1 = await load($2);");
  const globals = { ...scope, load: (name) => import(modulePaths[name] ?? name) };
  // The Discussions client returns errors instead of throwing them.
  const source = `return (async () => { ${body}\nif (typeof error !== "undefined" && error) throw error; })()`;
  await new Function(...Object.keys(globals), source)(...Object.values(globals));
}

/** Sends a JSON block as a request body. The comment on its first line gives the route. */
function sendJsonExample(code, { member }) {
  const [comment, ...jsonLines] = code.split("\n");
  const key = comment.includes("Idempotency-Key") ? crypto.randomUUID() : undefined;
  return member.requestOk(/[A-Z]+ [^\s,]+/.exec(comment)[0], JSON.parse(jsonLines.join("\n")), { key });
}

const runners = { sh: runShell, ts: runScript, js: runScript, jsonc: sendJsonExample };

export const isRunnable = ({ language }) => language in runners;

export const runExample = ({ language, code }, context) => runners[language](fillPlaceholders(code, context), context);
