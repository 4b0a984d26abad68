import type { ConnectionTest } from "../../../shared/api/models/schemas.ts";
import { Notice } from "../../ui/index.ts";

interface ConnectionTestResultProps {
  result: ConnectionTest;
  areToolsDisabled: boolean;
}

function describeToolSupport({ supports_tools, warning, latency_ms }: ConnectionTest): string {
  if (!supports_tools)
    return `${warning} It can talk and join panels, and direct requests still work, but it cannot look things up by itself.`;
  return warning ?? `The model called a tool and answered from its result in ${latency_ms} ms.`;
}

export function ConnectionTestResult({ result, areToolsDisabled }: ConnectionTestResultProps) {
  const { problem, warning, supports_tools, supports_images, context_tokens } = result;
  // The message of a later step's problem names that step itself.
  const stepText = result.failed_step === "first_request" && "The first request failed. ";
  if (problem)
    return (
      <Notice tone="danger">
        {stepText}
        {problem.message}
      </Notice>
    );
  return (
    <Notice tone={warning ? "warning" : "success"}>
      <p>Connected. {describeToolSupport(result)}</p>
      <p className="mt-1">
        Context window: {context_tokens?.toLocaleString()} tokens. Images are {supports_images ? "sent" : "left out"}.
        {supports_tools && areToolsDisabled && " Tools are turned off under Limits and abilities."}
      </p>
    </Notice>
  );
}
