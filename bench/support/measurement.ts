import { globSync, readFileSync } from "node:fs";

const MS_PER_TICK = 10;

function readProcessStat(path) {
  try {
    const [, name, fieldsText] = /\((.*)\) (.*)/s.exec(readFileSync(path, "utf8"));
    const fields = fieldsText.split(" ").map(Number);
    return {
      pid: Number(path.split("/")[2]),
      name,
      state: fieldsText[0],
      parentPid: fields[1],
      cpuMs: (fields[11] + fields[12]) * MS_PER_TICK,
    };
  } catch {
    return undefined;
  }
}

/** Finds the workerd child process of this benchmark. Reads /proc, so it requires Linux. */
export const findWorkerdProcess = () =>
  globSync("/proc/[0-9]*/stat")
    .map(readProcessStat)
    .find((stat) => stat?.name === "workerd" && stat.parentPid === process.pid && stat.state !== "Z");

export async function measureCpuMs(action) {
  const initialCpuMs = findWorkerdProcess().cpuMs;
  await action();
  return findWorkerdProcess().cpuMs - initialCpuMs;
}

export const getResidentMib = () =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${findWorkerdProcess().pid}/status`, "utf8"))[1]) / 1024;

export async function measureDurationMs(action) {
  const startedAt = performance.now();
  await action();
  return performance.now() - startedAt;
}

export const computeQuantile = (numbers, fraction) =>
  numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * fraction)];

export const computeMedian = (numbers) => computeQuantile(numbers, 0.5);

export async function measureMedian(sampleCount, takeSample) {
  const samples = [];
  while (samples.length < sampleCount) samples.push(await takeSample(samples.length));
  return computeMedian(samples);
}
