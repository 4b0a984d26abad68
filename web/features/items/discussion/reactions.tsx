import { SmilePlus } from "lucide-react";
import { useState } from "react";
import type { Reaction } from "../../../../shared/api/items/schemas.ts";
import { IconButton, Popover } from "../../../ui/index.ts";

const emojiOptions = ["👍", "👎", "❤️", "🎉", "😄", "🤔", "👀", "🚀", "✅", "❓", "🙏", "🔥"];

interface ReactionProps {
  reactions: Reaction[];
  onReact(emoji: string, isPresent: boolean): void;
}

export function ReactionPicker({ reactions, onReact }: ReactionProps) {
  const [isOpen, setIsOpen] = useState(false);
  const trigger = <IconButton size="sm" icon={SmilePlus} label="React" />;
  return (
    <Popover trigger={trigger} label="Reactions" align="end" open={isOpen} onOpenChange={setIsOpen}>
      <div className="grid grid-cols-6 gap-0.5">
        {emojiOptions.map((emoji) => {
          const hasReacted = reactions.some((reaction) => reaction.emoji === emoji && reaction.own);
          return (
            <button
              key={emoji}
              type="button"
              aria-pressed={hasReacted}
              className="size-9 rounded-lg text-lg hover:bg-hover aria-pressed:bg-accent-soft"
              onClick={() => {
                onReact(emoji, !hasReacted);
                setIsOpen(false);
              }}
            >
              {emoji}
            </button>
          );
        })}
      </div>
    </Popover>
  );
}

export const ReactionList = ({ reactions, onReact }: ReactionProps) => (
  <div className="flex flex-wrap gap-1 empty:hidden">
    {reactions.map(({ emoji, count, own: hasReacted, people }) => (
      <button
        key={emoji}
        type="button"
        aria-pressed={hasReacted}
        title={people.join(", ") + (count > people.length ? ` and ${count - people.length} more` : "")}
        className="h-6.5 rounded-full border px-2 text-[13px] tabular-nums hover:bg-hover aria-pressed:border-accent/40 aria-pressed:bg-accent-soft"
        onClick={() => onReact(emoji, !hasReacted)}
      >
        {emoji} {count}
      </button>
    ))}
  </div>
);
