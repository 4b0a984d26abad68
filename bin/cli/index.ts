import { Command, InvalidArgumentError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { runAskCommand } from "./ask.ts";
import { runCreateDiscussionCommand, runCreateDiscussionRunCommand } from "./panels.ts";
import { stripControlCharacters } from "./terminal.ts";

function parseInteger(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

function parsePort(text: string): number {
  if (parseInteger(text) > 65_535) throw new InvalidArgumentError("Expected 0 to 65535.");
  return Number(text);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError("Expected JSON.");
  }
}

const dataOption = new Option("--data <directory>", "the data directory").env("COLLOQUY_DATA").default(".colloquy");
const urlOption = new Option("--url <url>", "the server's base URL")
  .env("COLLOQUY_URL")
  .default("http://127.0.0.1:8787");

const program = new Command("colloquy")
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError("Add --help for usage.");

const addClientCommand = (name: string) =>
  program
    .command(name)
    .addOption(urlOption)
    .addOption(
      new Option("--token <token>", "an API token, from Settings").env("COLLOQUY_TOKEN").makeOptionMandatory(),
    );

// The server commands are imported lazily, so that the client commands do not load Miniflare and SQLite.
program
  .command("start")
  .description("serve Colloquy on this machine")
  .addOption(new Option("--port <number>", "0 selects a free port").env("PORT").default(8787).argParser(parsePort))
  .addOption(new Option("--host <address>", "the interface to listen on").env("HOST").default("127.0.0.1"))
  .addOption(dataOption)
  .addHelpText(
    "after",
    "\nOther settings come from the environment: PUBLIC_URL, ALLOWED_ORIGINS, SETUP_TOKEN, MODEL_BASE_URL,\nMODEL_NAME, MODEL_API_KEY and the rest of docs/deploying.md.",
  )
  .action(async (options) => (await import("./serve.ts")).runServer(options));

program
  .command("backup")
  .description("write a stopped server's data and secrets to one file")
  .argument("<file>")
  .addOption(dataOption)
  .action(async (file, options) => (await import("./backup.ts")).createBackup(file, options));

program
  .command("restore")
  .description("restore a backup into an empty data directory")
  .argument("<file>")
  .addOption(dataOption)
  .action(async (file, options) => (await import("./backup.ts")).restoreBackup(file, options));

program
  .command("recover")
  .description("print a link that resets the operator's password")
  .addOption(urlOption)
  .addOption(new Option("--setup-token <token>", "default: the token in the data directory").env("SETUP_TOKEN"))
  .addOption(dataOption)
  .action(async (options) => (await import("./recover.ts")).printRecoveryLink(options));

addClientCommand("ask")
  .description("send a message to Discuss and stream its answer")
  .argument("<message...>")
  .action(runAskCommand);

addClientCommand("create-discussion")
  .description("save a panel of models")
  .requiredOption("--name <name>")
  .requiredOption("--ai-provider-id <id>", "aip_default is the server's own model")
  .option("--project-id <id>")
  .option("--description <text>")
  .option("--model <model>")
  .option("--max-rounds <number>", "1 to 3", parseInteger)
  .option("--participants <json>", 'such as [{"name":"Skeptic","prompt":"Find the flaw."}]', parseJson)
  .option("--synthesis <json>", "a model or prompt for the final step", parseJson)
  .option("--tags <json>", "custom key-value pairs", parseJson)
  .option("--mode <mode>", "sequential or parallel")
  .option("--blind-review", "have participants rank each other's anonymized answers")
  .action(runCreateDiscussionCommand);

addClientCommand("create-discussion-run")
  .description("run a panel on a topic and print its progress")
  .requiredOption("--discussion-id <id>")
  .requiredOption("--topic <text>")
  .action(runCreateDiscussionRunCommand);

// Treats empty environment variables as unset, because Docker Compose passes unset ones as empty strings.
for (const [name, value] of Object.entries(process.env)) if (value === "") delete process.env[name];

await program.parseAsync().catch((error) => {
  console.error(stripControlCharacters(error instanceof Error ? error.message : String(error)));
  process.exit(1);
});
