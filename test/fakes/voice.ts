import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { listenOnLoopback } from "../support/http.ts";

// The workers project would resolve an import of ws to its browser stub.
const { WebSocketServer } = createRequire(import.meta.url)("ws");

const API_KEY = "a-voice-key-for-tests";

/**
 * Answers `sdp` with a WebRTC peer restricted to loopback. Without these settings, werift contacts a public STUN
 * server.
 */
async function answerOffer(session, sdp) {
  const { RTCPeerConnection } = await import("werift");
  const peer = new RTCPeerConnection({
    iceServers: [],
    iceUseDefaultStunServer: false,
    iceUseIpv6: false,
    iceInterfaceAddresses: { udp4: "127.0.0.1" },
  });
  session.peer = peer;
  peer.onTrack.subscribe((track) => track.onReceiveRtp.subscribe(() => session.audioPacketCount++));
  peer.onDataChannel.subscribe((channel) => {
    session.channel = channel;
    channel.onMessage.subscribe((data) => handleCommand(session, JSON.parse(String(data))));
  });
  // The browser's own candidates are dropped, so that this peer only ever answers packets that reach it on loopback.
  await peer.setRemoteDescription({ type: "offer", sdp: sdp.replace(/^a=(candidate|end-of-candidates).*\r\n/gm, "") });
  await peer.setLocalDescription(await peer.createAnswer());
  return peer.localDescription.sdp;
}

function handleCommand(session, command) {
  const isAllowed = session.config.client.data_channel.allowed_client_events.includes(command.type);
  if (!isAllowed) return session.emit({ type: "error", error: { code: "event_not_allowed" } });
  session.commands.push(command);
  if (command.type === "session.close") session.close();
}

function createSession(config) {
  const session = {
    id: `live_${randomUUID()}`,
    config,
    commands: [],
    audioPacketCount: 0,
    closed: false,
    emit(event) {
      const isAllowed = config.client.data_channel.allowed_server_events.some(({ type }) => type === event.type);
      if (isAllowed && session.channel?.readyState === "open") session.channel.send(JSON.stringify(event));
    },
    close() {
      session.closed = true;
      session.emit({ type: "session.closed", reason: "close_requested", usage: { seconds: 1 } });
    },
  };
  return session;
}

/**
 * A fake Live API. A real SDP offer gets a WebRTC peer, to which a test sends events with `session.emit`. Any other
 * offer gets a fake answer, except that `status 500` fails with that status and `slow to close` delays the close
 * confirmation by 500 ms. `GET /sessions/{id}` returns a session's state.
 */
export async function startFakeVoiceProvider() {
  const sessions = [];
  const findSession = (url) => sessions.find(({ id }) => url.includes(id));
  const isAuthorized = (request) => request.headers.authorization === `Bearer ${API_KEY}`;

  const server = createServer(async (request, response) => {
    const sendJson = (status, body) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    if (request.method === "GET")
      return sendJson(200, { config: findSession(request.url).config, closed: findSession(request.url).closed });
    if (request.url !== "/v1/live/sessions" || !isAuthorized(request)) return sendJson(401, {});
    const { session: config, transport } = JSON.parse(await text(request));
    const failureStatus = /^status (\d+)$/.exec(transport.sdp)?.[1];
    if (failureStatus || transport.type !== "webrtc")
      return sendJson(Number(failureStatus ?? 400), { error: { message: `Key ${API_KEY} failed` } });
    const session = Object.assign(createSession(config), { closeDelayMs: transport.sdp === "slow to close" ? 500 : 0 });
    const sdp = transport.sdp.includes("a=ice-ufrag")
      ? await answerOffer(session, transport.sdp)
      : `answer to ${transport.sdp}`;
    sessions.push(session);
    sendJson(201, { session: { id: session.id }, transport: { type: "webrtc", sdp } });
  });

  const sidebandServer = new WebSocketServer({ noServer: true });
  server.on("upgrade", (request, socket, head) => {
    const session = findSession(request.url);
    const isOpen = session && !session.closed && request.url.endsWith("/attach") && isAuthorized(request);
    if (!isOpen) return socket.end("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
    sidebandServer.handleUpgrade(request, socket, head, (sideband) =>
      sideband.on("message", (data) => {
        if (JSON.parse(data).type !== "session.close") return;
        setTimeout(() => {
          session.close();
          sideband.send(JSON.stringify({ type: "session.closed", reason: "close_requested" }));
        }, session.closeDelayMs);
      }),
    );
  });

  const url = await listenOnLoopback(server);
  return {
    sessions,
    settings: { VOICE_BASE_URL: `${url}/v1`, VOICE_API_KEY: API_KEY },
    async stop() {
      await Promise.all(sessions.map((session) => session.peer?.close()));
      for (const sideband of sidebandServer.clients) sideband.terminate();
      server.close().closeAllConnections();
    },
  };
}
