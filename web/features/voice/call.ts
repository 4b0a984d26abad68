import type { Preferences } from "../../../shared/api/preferences/schemas.ts";
import type { VoiceCommand, VoiceEvent, VoiceSession } from "../../../shared/api/voice/schemas.ts";
import { ApiError, type Client } from "../../../shared/client/index.ts";
import { SECOND, sleep } from "../../../shared/utilities/time.ts";
import { startRelay } from "./relay.ts";
import { getVoiceState, updateVoiceState } from "./state.ts";
import { VoiceTranscript } from "./transcript.ts";

const ICE_GATHERING_TIMEOUT_MS = 3 * SECOND;
const CONNECT_TIMEOUT_MS = 30 * SECOND;
const CLOSE_TIMEOUT_MS = 5 * SECOND;
const SPEECH_IDLE_TIMEOUT_MS = 1.5 * SECOND;
const MAX_CONFLICT_RETRIES = 20;
const TEXT_FALLBACK_MESSAGE = "You can keep using Discuss by text.";

/** One live voice conversation. Ending or interrupting it does not cancel turns that it has already sent. */
export class VoiceCall {
  readonly #client: Client;
  readonly #preferences: Preferences;
  readonly #peerConnection = new RTCPeerConnection();
  readonly #dataChannel = this.#peerConnection.createDataChannel("oai-events");
  readonly #audioOutput = new Audio();
  readonly #transcript = new VoiceTranscript();
  readonly #delegationIds = new Set<string>();
  #microphone?: MediaStreamTrack;
  #session?: VoiceSession;
  #relay?: ReturnType<typeof startRelay>;
  #timeoutTimer?: number;
  #speechIdleTimer?: number;
  #isEnding = false;
  #isFinished = false;

  /** Does nothing while another call is open. */
  static start(client: Client, preferences: Preferences): void {
    if (!getVoiceState().call) new VoiceCall(client, preferences).#start();
  }

  private constructor(client: Client, preferences: Preferences) {
    this.#client = client;
    this.#preferences = preferences;
    this.#audioOutput.autoplay = true;
    this.#audioOutput.muted = preferences.spoken_response_mode === "off";
    this.#dataChannel.onmessage = ({ data }) => this.#handleEvent(JSON.parse(data));
    this.#dataChannel.onclose = () => this.#finish(`The voice connection closed. ${TEXT_FALLBACK_MESSAGE}`);
    this.#peerConnection.ontrack = ({ track }) =>
      Object.assign(this.#audioOutput, { srcObject: new MediaStream([track]) });
    this.#peerConnection.onconnectionstatechange = () =>
      this.#peerConnection.connectionState === "failed" &&
      this.#finish(`The voice connection was lost. ${TEXT_FALLBACK_MESSAGE}`);
  }

  #start(): void {
    updateVoiceState({ call: this, phase: "connecting", isMuted: false, pendingCount: 0, caption: "", notice: null });
    this.#connect().catch((error) => {
      const isDenied = error.name === "NotAllowedError";
      const cause = isDenied ? "Allow the microphone for this site to use voice." : "Voice could not connect.";
      this.#finish(error instanceof ApiError ? error.message : `${cause} ${TEXT_FALLBACK_MESSAGE}`);
    });
  }

  /** Disables or enables the microphone track immediately. The displayed state changes when the provider confirms. */
  setMuted(isMuted: boolean): void {
    if (this.#microphone) this.#microphone.enabled = !isMuted;
    this.#sendCommand({ type: isMuted ? "session.input_audio.mute" : "session.input_audio.unmute" });
  }

  end(): void {
    this.#isEnding = true;
    this.#microphone?.stop();
    updateVoiceState({ phase: "ending" });
    this.#sendCommand({ type: "session.close" });
    if (this.#relay) this.#scheduleTimeout(CLOSE_TIMEOUT_MS, null);
    else this.#finish(null);
  }

  async #connect(): Promise<void> {
    [this.#microphone] = (await navigator.mediaDevices.getUserMedia({ audio: true })).getAudioTracks();
    if (this.#isFinished || !this.#microphone) return this.#releaseResources();
    this.#peerConnection.addTrack(this.#microphone);
    const iceGatheringComplete = new Promise((resolve) =>
      this.#peerConnection.addEventListener("icecandidate", ({ candidate }) => candidate ?? resolve(null)),
    );
    await this.#peerConnection.setLocalDescription();
    await Promise.race([iceGatheringComplete, sleep(ICE_GATHERING_TIMEOUT_MS)]);
    this.#session = await this.#createSession();
    if (this.#isFinished) return this.#releaseResources();
    this.#scheduleTimeout(CONNECT_TIMEOUT_MS, `Voice did not start. ${TEXT_FALLBACK_MESSAGE}`);
    await this.#peerConnection.setRemoteDescription({ type: "answer", sdp: this.#session.sdp });
  }

  /**
   * Exchanges the SDP offer for a session. Retries on 409, which the server returns while a previous session is
   * closing.
   */
  async #createSession(): Promise<VoiceSession> {
    const { spoken_response_mode, confirmation_level } = this.#preferences;
    const sdp = this.#peerConnection.localDescription?.sdp ?? "";
    for (let attempt = 0; ; attempt++) {
      try {
        const offer = { sdp, locale: navigator.language, spoken_response_mode, confirmation_level };
        return await this.#client.request("POST W/discuss/voice/sessions", offer);
      } catch (error) {
        if (!(error instanceof ApiError) || error.status !== 409 || attempt === MAX_CONFLICT_RETRIES) throw error;
        await sleep(error.retryAfterMs);
        if (this.#isFinished) throw error;
      }
    }
  }

  #handleEvent(event: VoiceEvent): void {
    if (this.#isFinished) return;
    switch (event.type) {
      case "session.started":
        this.#handleSessionStarted();
        break;
      case "session.input_audio.muted":
      case "session.input_audio.unmuted":
        updateVoiceState({ isMuted: event.type === "session.input_audio.muted" });
        break;
      case "session.input_transcript.delta":
        this.#transcript.appendDelta(event.delta);
        this.#updateSpeechPhase("listening");
        break;
      case "session.output_transcript.delta":
        this.#transcript.endUtterance();
        this.#updateSpeechPhase("speaking");
        break;
      case "session.delegation.created":
        this.#handleDelegation(event.delegation.id);
        break;
      case "session.closed":
        this.#finish("The voice session has ended.");
        break;
      case "error":
        updateVoiceState({ notice: "The voice provider refused a command. Results still appear here." });
        break;
    }
  }

  #handleSessionStarted(): void {
    if (!this.#session || this.#relay) return;
    this.#relay = startRelay({
      client: this.#client,
      cursor: this.#session.context_cursor,
      mode: this.#preferences.spoken_response_mode,
      sendCommand: (command) => this.#sendCommand(command),
      onPending: (pendingCount) => this.#isFinished || updateVoiceState({ pendingCount }),
      onAccessEnded: () => this.#finish("Voice ended with your sign-in."),
    });
    this.#scheduleTimeout(this.#session.max_duration_seconds * SECOND, "The voice session reached its time limit.");
    updateVoiceState({ phase: "listening" });
  }

  #updateSpeechPhase(phase: "listening" | "speaking"): void {
    clearTimeout(this.#speechIdleTimer);
    if (this.#isEnding) return;
    updateVoiceState({ phase, caption: this.#transcript.caption });
    if (phase === "speaking")
      this.#speechIdleTimer = window.setTimeout(() => this.#updateSpeechPhase("listening"), SPEECH_IDLE_TIMEOUT_MS);
  }

  async #handleDelegation(id: string): Promise<void> {
    if (this.#delegationIds.has(id)) return;
    this.#delegationIds.add(id);
    this.#relay?.delegate(id, await this.#transcript.takeRequest());
  }

  #sendCommand(command: VoiceCommand): void {
    if (this.#dataChannel.readyState === "open") this.#dataChannel.send(JSON.stringify(command));
  }

  #scheduleTimeout(timeoutMs: number, notice: string | null): void {
    clearTimeout(this.#timeoutTimer);
    this.#timeoutTimer = window.setTimeout(() => this.#finish(notice), timeoutMs);
  }

  #finish(notice: string | null): void {
    if (this.#isFinished) return;
    this.#isFinished = true;
    this.#releaseResources();
    updateVoiceState({ call: null, notice: this.#isEnding ? null : notice });
  }

  #releaseResources(): void {
    clearTimeout(this.#timeoutTimer);
    clearTimeout(this.#speechIdleTimer);
    this.#microphone?.stop();
    this.#relay?.stop();
    this.#peerConnection.close();
    if (!this.#session) return;
    // If this request fails, the server ends the session at its time limit or when the next session starts.
    this.#client
      .request("DELETE W/discuss/voice/sessions/{session_id}", { session_id: this.#session.session_id })
      .catch(() => {});
  }
}
