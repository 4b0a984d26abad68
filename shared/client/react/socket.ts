import { useEffect, useEffectEvent, useState } from "react";
import type { Args, Route } from "../routes.ts";
import type { SocketStatus } from "../socket.ts";
import { useClient } from "./provider.tsx";

export interface SocketOptions<Frame> {
  onFrame(frame: Frame): void;
  /** Called after every connection, including the first. Use it to fetch missed changes. */
  onOpen?(): void;
  /**
   * Returns arguments that change over time, such as a cursor. Called before each connection; a new value does not
   * cause a reconnect.
   */
  resume?(): object;
}

/** Keeps a socket connected while the component is mounted. Pass null as `args` to stay disconnected. */
export function useSocket<Frame, R extends Route = Route>(
  route: R,
  args: Args<R> | null,
  options: SocketOptions<Frame>,
): SocketStatus {
  const client = useClient();
  const [status, setStatus] = useState<SocketStatus>("connecting");
  const getOptions = useEffectEvent(() => options);
  const serializedArgs = JSON.stringify(args);
  useEffect(() => {
    if (serializedArgs === "null") return;
    setStatus("connecting");
    const socket = client.socket<Frame>(route, () => ({ ...JSON.parse(serializedArgs), ...getOptions().resume?.() }), {
      onFrame: (frame) => getOptions().onFrame(frame),
      onStatus(nextStatus) {
        setStatus(nextStatus);
        if (nextStatus === "open") getOptions().onOpen?.();
      },
    });
    return socket.close;
  }, [client, route, serializedArgs]);
  return status;
}
