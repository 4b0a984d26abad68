import { Link2 } from "lucide-react";
import { discussLimits } from "../../../../shared/api/discuss/limits.ts";
import { type AnswerSource, filterPartsByType } from "../../../../shared/api/discuss/parts.ts";
import type { DiscussMessage } from "../../../../shared/api/discuss/schemas.ts";
import { entityIcons } from "../../../shell/icons.ts";
import { Badge, SafeLink } from "../../../ui/index.ts";
import { scrollIntoView } from "../../../ui/scroll-into-view.ts";

export const getMessageSources = (message: DiscussMessage) =>
  filterPartsByType(message.parts, "knowledge_answer")
    .flatMap((part) => part.sources)
    .slice(0, discussLimits.sourcesPerAnswer);

function SourceRow({ source: { kind, label, href, evidence } }: { source: AnswerSource }) {
  const Icon = entityIcons[kind as keyof typeof entityIcons] ?? Link2;
  return (
    <li className="flex min-h-8 items-center gap-2.5 px-2 py-1 text-[13px]">
      <Icon className="text-muted" />
      <SafeLink href={href ?? ""} className="wrap-anywhere line-clamp-2 min-w-0 flex-1 [&[href]]:hover:underline">
        {label}
      </SafeLink>
      {evidence === "context" && <Badge>Earlier message</Badge>}
      {!href && <span className="shrink-0 text-muted text-xs">Link unavailable</span>}
    </li>
  );
}

export const SourceList = ({ sources }: { sources: AnswerSource[] }) => (
  <ul aria-label="Sources" ref={scrollIntoView} className="scroll-mb-4 rounded-xl border p-1.5">
    {sources.map((source) => (
      <SourceRow key={`${source.kind} ${source.id}`} source={source} />
    ))}
  </ul>
);
