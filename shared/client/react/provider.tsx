import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createContext, type ReactNode, useContext, useState } from "react";
import type { Client } from "../client.ts";

const ClientContext = createContext<Client | null>(null);

/** Provides `client` and its query cache. Change the React `key` when `client` changes. */
export function ColloquyProvider({ client, children }: { client: Client; children: ReactNode }) {
  const [queryClient] = useState(
    () =>
      new QueryClient({
        // The Colloquy client does its own retries, and reports a lost connection as an error instead of pausing.
        defaultOptions: {
          queries: { retry: false, networkMode: "always", refetchOnReconnect: true },
          mutations: { networkMode: "always" },
        },
      }),
  );
  return (
    <ClientContext value={client}>
      <QueryClientProvider client={queryClient}>{children}</QueryClientProvider>
    </ClientContext>
  );
}

export function useClient(): Client {
  const client = useContext(ClientContext);
  if (!client) throw new Error("useClient must be called inside a <ColloquyProvider>.");
  return client;
}
