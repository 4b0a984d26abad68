import { useInfiniteQuery } from "@tanstack/react-query";
import { Archive, Search, SearchX } from "lucide-react";
import { useState } from "react";
import { webPaths } from "../../../shared/api/core/links.ts";
import { useClient } from "../../../shared/client/react/index.ts";
import { formatCount, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { useWorkspace } from "../../shell/index.ts";
import {
  Dialog,
  EmptyState,
  formatDate,
  formatDateTime,
  getBrowserTimezone,
  Input,
  List,
  QueryView,
  Row,
  useDebounced,
} from "../../ui/index.ts";
import { getAuthorName } from "./transcript/answer.tsx";

const EXCERPT_CHARS = 160;
const LEADING_CONTEXT_CHARS = 40;

/** History is paged backwards by sequence number. */
function useHistoryPages<Item>(queryKey: string[], fetchPage: (before?: number) => Promise<[Item[], number | null]>) {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => fetchPage(pageParam),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ([, nextBefore]) => nextBefore,
    select: ({ pages }) => pages.flatMap(([items]) => items),
    gcTime: 0,
  });
}

function buildExcerpt(content: string, query: string): string {
  const matchIndex = content.toLowerCase().indexOf(query.toLowerCase().split(" ")[0] ?? "");
  const startIndex =
    matchIndex > LEADING_CONTEXT_CHARS ? content.lastIndexOf(" ", matchIndex - LEADING_CONTEXT_CHARS / 2) + 1 : 0;
  return (
    (startIndex > 0 ? "…" : "") + truncateWithEllipsis(content.slice(startIndex).replace(/[*`#\\]/g, ""), EXCERPT_CHARS)
  );
}

function SearchResults({ query, onClose }: { query: string; onClose(): void }) {
  const client = useClient();
  const workspace = useWorkspace();
  const matchesQuery = useHistoryPages(["discuss search", query], async (before) => {
    const page = await client.request("GET W/discuss/messages/search", { q: query, before, limit: 20 });
    return [page.messages.toReversed(), page.next_before];
  });
  return (
    <QueryView query={matchesQuery} empty={<EmptyState icon={SearchX} title="No message matches" />}>
      {(messages) => (
        <List label="Matching messages">
          {messages.map((message) => (
            <Row
              key={message.id}
              href={webPaths.message(workspace.id, message.id)}
              onClick={onClose}
              title={<span className="font-normal">{buildExcerpt(message.content, query)}</span>}
              description={`${getAuthorName(message)} · ${formatDateTime(message.created_at)}`}
            />
          ))}
        </List>
      )}
    </QueryView>
  );
}

export function HistorySearchDialog({ onClose }: { onClose(): void }) {
  const [text, setText] = useState("");
  const query = useDebounced(text.trim());
  return (
    <Dialog title="Search Discuss history" size="side" onClose={onClose}>
      <div className="grid grid-cols-1 gap-3">
        <Input
          type="search"
          aria-label="Search your messages"
          placeholder="Search your messages"
          maxLength={200}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        {query.length >= 2 ? (
          <SearchResults query={query} onClose={onClose} />
        ) : (
          <EmptyState icon={Search} title="Find something that was said">
            Only you can search this conversation. Type at least two characters.
          </EmptyState>
        )}
      </div>
    </Dialog>
  );
}

export function ArchivesDialog({ onClose }: { onClose(): void }) {
  const client = useClient();
  const { buildPath } = useWorkspace();
  const daysQuery = useHistoryPages(["discuss archives"], async (before) => {
    const timezone = getBrowserTimezone();
    const page = await client.request("GET W/discuss/archives", { timezone, before, limit: 30 });
    return [page.days, page.next_before];
  });
  return (
    <Dialog title="Archives" description="Your conversation, day by day." size="side" onClose={onClose}>
      <QueryView query={daysQuery} empty={<EmptyState icon={Archive} title="No messages yet" />}>
        {(days) => (
          <List label="Days">
            {days.map(({ date, first_sequence, count, preview }) => (
              <Row
                key={first_sequence}
                href={buildPath(`/discuss?sequence=${first_sequence}`)}
                onClick={onClose}
                title={formatDate(date)}
                description={<span className="line-clamp-1">{preview}</span>}
              >
                <span className="text-muted text-xs">{formatCount(count, "message")}</span>
              </Row>
            ))}
          </List>
        )}
      </QueryView>
    </Dialog>
  );
}
