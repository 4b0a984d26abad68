import { Lock } from "lucide-react";
import type { DiscussAvailability } from "../../../shared/api/discuss/schemas.ts";
import { Badge, Card, EmptyState } from "../../ui/index.ts";
import { AccessNotice } from "./access.tsx";
import { bubbleClasses } from "./transcript/user-message.tsx";

const examples = [
  [
    "What should I work on today?",
    "Start with the launch checklist: it is urgent, due today and blocks two other Tasks.",
  ],
  ["Move the launch checklist to Done", "Moved it from In Review to Done. The receipt names you, and you can undo it."],
];

/** Static example conversation. It reads no Workspace data and uses no credits. */
export function LockedPreview({ availability }: { availability: DiscussAvailability }) {
  return (
    <div className="grid gap-4">
      <EmptyState icon={Lock} title="Discuss is locked in this Workspace">
        A private assistant that knows your Projects, shows its sources and changes work only when you ask.
      </EmptyState>
      <Card className="grid justify-items-start gap-4">
        <Badge>Example conversation</Badge>
        {examples.map(([request, answer]) => (
          <div key={request} className="grid w-full gap-3 text-[15px]">
            <p className={`${bubbleClasses} justify-self-end`}>{request}</p>
            <p>{answer}</p>
          </div>
        ))}
      </Card>
      <AccessNotice availability={availability} />
    </div>
  );
}
