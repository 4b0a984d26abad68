import { createClient } from "colloquy/client";
import { ColloquyProvider } from "colloquy/react";
import { useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import type { demoUsers, ItemRow } from "../inventory.ts";
import { Assistant } from "./assistant.tsx";
import { ItemDiscussionPane } from "./discussion.tsx";

interface BootstrapData {
  users: typeof demoUsers;
  user?: (typeof demoUsers)[number];
  items: ItemRow[];
  colloquyUrl: string;
  workspaceId: string;
}

const bootstrapData: BootstrapData = await (await fetch("/api/start")).json();

/** The client calls `token` before its first request and again whenever the token expires. */
const client = createClient({
  baseUrl: bootstrapData.colloquyUrl,
  workspaceId: bootstrapData.workspaceId,
  async token() {
    const response = await fetch("/api/colloquy-token", { method: "POST" });
    if (!response.ok) throw new Error(`The Colloquy token request failed with status ${response.status}.`);
    return (await response.json()).token;
  },
});

function subscribeToHashChange(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

const formatItemTitle = ({ title, date }: ItemRow) => (date ? `${title}, ${date}` : title);

function ItemBrowser() {
  const selectedId = useSyncExternalStore(subscribeToHashChange, () => location.hash.slice(1));
  const item = bootstrapData.items.find(({ id }) => encodeURIComponent(id) === selectedId) ?? bootstrapData.items[0];
  if (!item) return <main>You have no items.</main>;
  const ref = { type: "inventory.item", id: item.seriesId };
  return (
    <div className="panes">
      <nav aria-label="Items">
        {bootstrapData.items.map((row) => (
          <a key={row.id} href={`#${encodeURIComponent(row.id)}`} aria-current={row === item ? "page" : undefined}>
            {formatItemTitle(row)}
          </a>
        ))}
      </nav>
      <main>
        <h2>{formatItemTitle(item)}</h2>
        <p className="quiet">
          {item.collection.title} · {item.location} · {item.quantity} in stock
        </p>
        <ItemDiscussionPane key={ref.id} item={ref} />
      </main>
      <Assistant item={ref} />
    </div>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <ColloquyProvider client={client}>
    <header>
      <h1>Inventory</h1>
      <form method="post">
        {bootstrapData.users.map(({ id, name }) => (
          <button key={id} type="submit" formAction={`/api/sign-in/${id}`} aria-pressed={id === bootstrapData.user?.id}>
            {name}
          </button>
        ))}
      </form>
    </header>
    {bootstrapData.user ? <ItemBrowser /> : <main>Choose a user to begin.</main>}
  </ColloquyProvider>,
);
