import ReconnectingWebSocket from "partysocket/ws";
import { socketCloseCodes } from "../api/core/close-codes.ts";
import { SECOND } from "../utilities/time.ts";

/** `ended` means that the credential or the membership has ended and the socket will not reconnect. */
export type SocketStatus = "connecting" | "open" | "reconnecting" | "ended";

export interface SocketHandlers<Frame> {
  onFrame(frame: Frame): void;
  onStatus?(status: SocketStatus): void;
}

/**
 * A connection that receives nothing for this long after a ping is treated as dead, even if the browser reports it as
 * open.
 */
const PING_INTERVAL_MS = 20 * SECOND;
const RECONNECT_EVENTS = ["online", "focus", "visibilitychange"];

export function openReconnectingSocket<Frame>(
  getUrl: () => Promise<string>,
  isTokenRenewable: boolean,
  handlers: SocketHandlers<Frame>,
) {
  let status: SocketStatus = "connecting";
  let isClosed = false;
  let isAwaitingPong = false;
  /** True from the start of a connection attempt until it opens or fails. False during a backoff delay. */
  let isAttemptInFlight = false;
  let heartbeatTimer: ReturnType<typeof setTimeout> | undefined;
  let socket = createSocket();

  function setStatus(nextStatus: SocketStatus) {
    isAttemptInFlight = false;
    if (nextStatus === status) return;
    status = nextStatus;
    handlers.onStatus?.(nextStatus);
  }

  function createSocket() {
    const isFinalClose = ({ code }: { code: number }) => code === socketCloseCodes.accessEnded && !isTokenRenewable;
    const beginAttempt = () => {
      if (socket === newSocket) isAttemptInFlight = true;
      return getUrl();
    };
    const newSocket: ReconnectingWebSocket = new ReconnectingWebSocket(beginAttempt, null, {
      minReconnectionDelay: 300 + Math.random() * 700,
      maxReconnectionDelay: 10 * SECOND,
      connectionTimeout: 10 * SECOND,
      shouldReconnectOnClose: (event) => !isFinalClose(event),
    });
    newSocket.onopen = () => {
      // Ping immediately: workerd takes ten seconds to close a socket on which it has never received a frame.
      sendPing();
      setStatus("open");
    };
    newSocket.onmessage = ({ data }) => {
      isAwaitingPong = false;
      if (data !== "pong") handlers.onFrame(JSON.parse(data));
    };
    newSocket.onclose = (event) => setStatus(isFinalClose(event) ? "ended" : "reconnecting");
    newSocket.onerror = () => setStatus("reconnecting");
    return newSocket;
  }

  function sendPing() {
    isAwaitingPong = true;
    socket.send("ping");
    clearTimeout(heartbeatTimer);
    heartbeatTimer = setTimeout(
      () => status === "open" && (isAwaitingPong ? reconnectSocket() : sendPing()),
      PING_INTERVAL_MS,
    );
  }

  function closeSocket() {
    socket.onclose = socket.onerror = socket.onmessage = socket.onopen = null;
    socket.close();
  }

  /** Replaces the socket, because partysocket's `reconnect` does nothing during a backoff delay. */
  function reconnectSocket() {
    if (isClosed || status === "ended") return;
    closeSocket();
    setStatus("reconnecting");
    socket = createSocket();
  }

  // Skips the backoff delay. Replacing an attempt in flight would open a second connection, and could starve it.
  const reconnectIfWaiting = () => status === "reconnecting" && !isAttemptInFlight && reconnectSocket();
  for (const eventName of RECONNECT_EVENTS) globalThis.addEventListener?.(eventName, reconnectIfWaiting);

  return {
    reconnect: reconnectSocket,
    close() {
      isClosed = true;
      clearTimeout(heartbeatTimer);
      for (const eventName of RECONNECT_EVENTS) globalThis.removeEventListener?.(eventName, reconnectIfWaiting);
      closeSocket();
    },
  };
}
