import { afterAll, expect, it } from "vitest";
import { startFakeVoiceProvider } from "../../fakes/voice.ts";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { listMessages, sendAndWaitForResponse, waitUntilFinished } from "../../support/discuss.ts";
import { getButton } from "../../support/discuss-page.ts";
import { setUpScriptedModel } from "../../support/model.ts";

const provider = await startFakeVoiceProvider();
afterAll(() => provider.stop());

const getVoiceBar = (page) => page.getByRole("region", { name: "Voice conversation" });
const getMessageInput = (page) => page.getByRole("textbox", { name: /Message/ });

function emitSpeech(session, transcript, delegationId) {
  // Transcript deltas can arrive after their delegation event.
  session.emit({ type: "session.delegation.created", delegation: { id: delegationId }, offset_ms: 0 });
  for (const delta of transcript.split(/(?= )/))
    session.emit({ type: "session.input_transcript.delta", delta, start_ms: 0 });
}

const listCommentaryCommands = (session) => session.commands.filter(({ type }) => type === "session.commentary.append");

describeInBrowser(
  "voice",
  (app) => {
    async function openWithLiveVoice(member, options = {}) {
      await member.requestOk("PATCH W/discuss/preferences", { voice_mode: "live", revision: 1 });
      return app.open(member, "/discuss", { permissions: ["microphone"], ...options });
    }

    async function connectVoiceSession(page) {
      const sessionIndex = provider.sessions.length;
      await getButton(page, "Start voice conversation").click();
      await expect.poll(() => provider.sessions[sessionIndex]?.channel?.readyState).toBe("open");
      await getVoiceBar(page).getByText("Connecting").waitFor();
      provider.sessions[sessionIndex].emit({ type: "session.started" });
      await getVoiceBar(page).getByText("Listening").waitFor();
      return provider.sessions[sessionIndex];
    }

    it("dictates into the draft and sends nothing", async () => {
      const member = await app.createTeam();
      // The browser's built-in recogniser would send audio to the browser vendor.
      const mockSpeechRecognition = (page) =>
        page.addInitScript(() => {
          window.SpeechRecognition = class {
            start() {
              const result = Object.assign([{ transcript: "move the launch" }], { isFinal: true });
              setTimeout(() => this.onresult({ resultIndex: 0, results: [result] }));
            }
            stop() {
              this.onend();
            }
            abort() {}
          };
        });
      const page = await app.open(member, "/discuss", { beforeLoad: mockSpeechRecognition });
      await getMessageInput(page).fill("Please");
      await getButton(page, "Dictate message").click();
      await expect.poll(() => getMessageInput(page).inputValue()).toBe("Please move the launch");
      await getButton(page, "Dictate message").click();
      expect(await getButton(page, "Start voice conversation").count()).toBe(0);
      expect(await listMessages(member)).toEqual([]);
    });

    it("converts speech to a normal turn, and sends commentary only after the turn finishes", async () => {
      const member = await app.createTeam();
      const model = await setUpScriptedModel(member, [{ chunks: ["All ", "clear."], holdAfter: 1 }]);
      const page = await openWithLiveVoice(member);
      const session = await connectVoiceSession(page);
      await expect.poll(() => session.audioPacketCount).toBeGreaterThan(0);

      emitSpeech(session, "Tell me something", "first");
      session.emit({ type: "session.delegation.created", delegation: { id: "first" }, offset_ms: 0 });
      await model.waitUntilHeld();
      await getVoiceBar(page).getByText("working on 1 request").waitFor();
      await checkPage(page, "voice");
      expect(listCommentaryCommands(session)).toEqual([]);
      await model.release();
      await expect
        .poll(() => listCommentaryCommands(session))
        .toEqual([{ type: "session.commentary.append", delegation_id: "first", content: "Result: All clear." }]);

      await sendAndWaitForResponse(member, "/reminders");
      await expect
        .poll(() => session.commands.filter(({ type }) => type === "session.thinking.append"))
        .toHaveLength(2);
      expect((await listMessages(member)).filter(({ role }) => role === "user").map(({ content }) => content)).toEqual([
        "Tell me something",
        "/reminders",
      ]);

      await getButton(page, "Mute").click();
      await expect.poll(() => session.commands.at(-1).type).toBe("session.input_audio.mute");
      expect(await getVoiceBar(page).getByText("Muted").count()).toBe(0);
      session.emit({ type: "session.input_audio.muted" });
      await getVoiceBar(page).getByText("Muted").waitFor();
    });

    it("cancels no turn when interrupted or ended, and can start again", async () => {
      const member = await app.createTeam();
      const model = await setUpScriptedModel(member, [{ chunks: ["All ", "clear."], holdAfter: 1 }]);
      const page = await openWithLiveVoice(member);
      const session = await connectVoiceSession(page);
      emitSpeech(session, "Tell me something", "first");
      await model.waitUntilHeld();
      session.emit({ type: "session.output_transcript.delta", delta: "One moment" });
      await getVoiceBar(page).getByText("Speaking").waitFor();
      session.emit({ type: "session.input_transcript.delta", delta: "Stop talking" });
      await getButton(page, "End voice").click();
      await getVoiceBar(page).waitFor({ state: "detached" });
      expect(session.closed).toBe(true);
      await model.release();
      expect(await waitUntilFinished(member, (await listMessages(member))[1])).toMatchObject({
        state: "final",
        content: "All clear.",
      });
      await connectVoiceSession(page);
    });

    it("closes the voice session on sign-out", async () => {
      const member = await (await app.createTeam()).invite();
      const session = await connectVoiceSession(await openWithLiveVoice(member));
      await member.session.requestOk("DELETE /api/v1/session");
      await expect.poll(() => session.closed || session.channel.readyState !== "open").toBe(true);
    });

    it("keeps text input working when the voice connection fails", async () => {
      const member = await app.createTeam();
      const failSessionRequests = (page) =>
        page.route("**/voice/sessions", (route) => route.continue({ postData: JSON.stringify({ sdp: "status 500" }) }));
      const page = await openWithLiveVoice(member, { beforeLoad: failSessionRequests });
      await getButton(page, "Start voice conversation").click();
      await page.getByText("You can keep using Discuss by text.").waitFor();
      await getMessageInput(page).fill("/reminders");
      await getMessageInput(page).press("Enter");
      await page.getByText("You have no open reminders.").first().waitFor();
    });
  },
  {
    settings: provider.settings,
    browserArgs: ["--use-fake-device-for-media-stream", "--allow-loopback-in-peer-connection"],
  },
);
