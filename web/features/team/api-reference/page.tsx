import { SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useRead } from "../../../../shared/client/react/index.ts";
import { EmptyState, getButtonClasses, Input, List, Logo, QueryView, Section } from "../../../ui/index.ts";
import { EndpointRow } from "./endpoint.tsx";
import { type Endpoint, listEndpoints } from "./openapi.ts";

function EndpointList({ endpoints, search }: { endpoints: Endpoint[]; search: string }) {
  const words = search.toLowerCase().split(/\s+/);
  const matchingEndpoints = endpoints.filter(({ method, path, summary, operationId }) =>
    words.every((word) => `${method} ${path} ${summary} ${operationId}`.toLowerCase().includes(word)),
  );
  if (matchingEndpoints.length === 0) return <EmptyState icon={SearchX} title="No route matches" />;
  const groups = [...Map.groupBy(matchingEndpoints, ({ tags }) => tags[0])].sort(([a], [b]) => a.localeCompare(b));
  return groups.map(([tag, taggedEndpoints]) => (
    <Section key={tag} title={tag.charAt(0).toUpperCase() + tag.slice(1).replaceAll("_", " ")}>
      <List>
        {taggedEndpoints.map((endpoint) => (
          <EndpointRow key={endpoint.operationId} endpoint={endpoint} />
        ))}
      </List>
    </Section>
  ));
}

export function ReferencePage() {
  const openApi = useRead("GET /api/openapi.json", {}, { live: false });
  const [search, setSearch] = useState("");
  return (
    <main className="mx-auto grid w-full max-w-3xl grid-cols-1 gap-6 px-4 py-8">
      <title>API reference · Colloquy</title>
      <header className="flex items-center gap-3">
        <Link href="/" aria-label="Colloquy home">
          <Logo className="size-7" />
        </Link>
        <h1 className="flex-1 font-semibold text-xl tracking-tight">API reference</h1>
        <a href="/api/openapi.json" className={getButtonClasses({ size: "sm" })}>
          OpenAPI 3.1
        </a>
      </header>
      <p className="wrap-anywhere text-muted">
        Send a token as <code>Authorization: Bearer sk_…</code>. <code>W</code> stands for{" "}
        <code>{"/api/v1/workspaces/{workspace_id}"}</code>.
      </p>
      <Input
        type="search"
        aria-label="Search routes"
        placeholder="Search routes"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <QueryView query={openApi}>
        {(document) => <EndpointList endpoints={listEndpoints(document)} search={search} />}
      </QueryView>
    </main>
  );
}
