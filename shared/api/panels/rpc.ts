import type { AgentRecord } from "../agents/schemas.ts";
import type { Caller } from "../core/caller.ts";
import type { ModelConfig, ReasoningEffort } from "../models/config.ts";
import type { DiscussionTool, TraceStep } from "../panel-records/schemas.ts";
import type { Panel, PanelFailure, PanelRetryTarget, PanelRun, PanelRunSummary } from "./schemas.ts";

export interface ParticipantConfig {
  prompt: string | null;
  /** Null if the participant's provider no longer exists. */
  model: ModelConfig | null;
  temperature: number;
  effort?: ReasoningEffort;
}

export interface LabeledParticipantConfig extends ParticipantConfig {
  label: string;
  participantId: string;
  actorId: string | null;
}

/** A panel's configuration with every default resolved. */
export interface RunConfig extends Pick<Panel, "mode" | "limits"> {
  participants: LabeledParticipantConfig[];
  rounds: number;
  blindReview: boolean;
  synthesis: ParticipantConfig | null;
}

export interface RunPlacement {
  discussionId: string;
  projectId: string;
  /** The run's position in the discussion's list. Null while the run is private. */
  position: number | null;
}

export interface RunStartInput {
  name: string;
  topic: string;
  config: RunConfig;
  placement: RunPlacement | null;
  startedBy: PanelRunSummary["started_by"];
  generationId: string | null;
  createdAt: number;
}

export type RunLinks = Pick<PanelRunSummary, "conversation_id" | "outcome_document_id" | "trace_id">;

/** The caller and the name of the operation. The Workspace authorizes both. */
interface RunAccessRequest {
  caller: Caller;
  operation: string;
}

export interface RunRequest extends RunAccessRequest {
  source:
    | { discussionId: string }
    | { toolId: string; generationId?: string }
    /** Starts a private run from Discuss. The value is a saved panel's name or id, or a template name. */
    | { convene: string };
  topic: string;
  key: string;
}

export interface StartedRun {
  id: string;
  name: string;
}

export interface GenerationConfig {
  id: string;
  traceId: string;
  instructions: string | null;
  model: ModelConfig;
  temperature?: number;
  maxSteps: number;
  maxContextMessages: number | null;
  toolChoice: AgentRecord["tool_choice"];
  stepRules: AgentRecord["step_rules"];
  tools: DiscussionTool[];
}

export interface GenerationReport {
  id: string;
  steps: TraceStep[];
  providerId: string | null;
  stopReason: string | null;
  error: PanelFailure | null;
}

export interface WorkspacePanelsCalls {
  /** Starts a run, once per `key`. The run has started when this method returns. */
  startRun(request: RunRequest): StartedRun;
  /** Rejects a caller who may not perform `operation` on the run. */
  authorizeRun(input: RunAccessRequest & { runId: string }): null;
  /** Returns, for each of `callers`, whether they may still watch the run. */
  checkRunViewers(input: { runId: string; callers: Caller[] }): boolean[];
  countRuns(input: RunAccessRequest & { discussionId: string }): number;
  /** Returns the current configuration of the run's panel. Rejects a caller who may not incur usage for more turns. */
  resolveRunConfig(input: RunAccessRequest & { runId: string }): RunConfig;
  publishRun(input: RunAccessRequest & { runId: string; projectId?: string }): null;
  /** Stores a shared run's trace, transcript and outcome, once per `attempt`. */
  persistRun(input: {
    run: PanelRun;
    attempt: number;
    participants: Pick<LabeledParticipantConfig, "participantId" | "actorId">[];
  }): RunLinks;
  /** A page of shared runs in order of id, for an archive. */
  listSharedRuns(input: { after: string; limit: number }): string[];
  /**
   * Returns the placement and retry count of each run in `runIds`, or null if it is not a shared run of this Workspace.
   */
  getRunPlacements(input: { runIds: string[] }): ({ placement: RunPlacement; attempt: number } | null)[];
  startGeneration(input: { caller: Caller; id: string; agentId: string; parentTraceId?: string }): GenerationConfig;
  endGeneration(result: GenerationReport): null;
}

export interface DiscussionRunCalls {
  /** Idempotent. */
  start(input: RunStartInput): null;
  read(input: null): PanelRun;
  /** Returns when the run ends or, after a few seconds, with the run's current state. */
  wait(input: null): PanelRun;
  cancel(input: null): PanelRun;
  retry(input: { retryTarget: PanelRetryTarget; config: RunConfig; key: string }): PanelRun;
  publish(placement: RunPlacement): null;
  restore(input: { placement: RunPlacement; attempt: number; run: PanelRun }): null;
  /** Erases the run and leaves a tombstone that rejects every call. */
  erase(input: null): null;
}

export type ConversationPanelsCalls = Record<never, never>;
