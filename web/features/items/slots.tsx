import { useItemDiscussion } from "../../../shared/client/react/index.ts";
import type { Slots } from "../../shell/index.ts";
import { ItemDiscussionSection } from "./discussion/discussion.tsx";

export function TaskTimeline({ task, entries, composer }: Slots["task.timeline"]) {
  const discussion = useItemDiscussion({ type: "tasks.task", id: task.id });
  return <ItemDiscussionSection discussion={discussion} entries={entries} commentComposer={composer} />;
}

export function DocumentDiscussion({ document }: Slots["document.discussion"]) {
  return <ItemDiscussionSection discussion={useItemDiscussion({ type: "docs.document", id: document.id })} />;
}
