import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { rootDirectory } from "../../bin/build.ts";

export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "colloquy-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return directory;
}

/**
 * Runs the `colloquy` command as a child process in `cwd`. Defaults to the checkout's entry point, as `npm start` does.
 */
export function createCliRunner(
  cwd,
  [program, ...leadingArgs] = [process.execPath, join(rootDirectory, "bin/start.ts")],
) {
  function launch(args, env = {}) {
    const child = spawn(program, [...leadingArgs, ...args], {
      cwd,
      env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
      detached: true,
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    const exited = once(child, "exit").then(([code]) => code);
    /** Sends SIGKILL to the whole process group, to simulate a power failure. */
    function killAll() {
      try {
        process.kill(-child.pid, "SIGKILL");
      } catch (error) {
        if (error.code !== "ESRCH") throw error;
      }
      return exited;
    }
    onTestFinished(killAll);
    return { child, output, exited, killAll };
  }

  return {
    launch,
    async run(args, env = {}) {
      const { child, output } = launch(args, env);
      const [code] = await once(child, "close");
      return { code, ...output };
    },
    /** Starts a server, and resolves once it has printed its URL. */
    async start(env = {}) {
      const server = launch(["start"], { PORT: "0", ...env });
      const getOutput = () => server.output.stdout + server.output.stderr;
      await expect.poll(getOutput, { timeout: 50_000 }).toContain("is running at");
      const url = /running at (\S+)/.exec(getOutput())[1];
      const { set_up } = await (await fetch(`${url}/api/v1/deployment`)).json();
      if (!set_up) await expect.poll(getOutput).toContain("#token=");
      const stop = () => server.child.kill("SIGTERM") && server.exited;
      return { ...server, url, port: new URL(url).port, setupToken: /#token=(\S+)/.exec(getOutput())?.[1], stop };
    },
  };
}
