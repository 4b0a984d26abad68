import { CircleHelp, ShieldCheck } from "lucide-react";
import { useState } from "react";
import type { InteractionPart, InteractionState } from "../../../../shared/api/discuss/parts.ts";
import type { Args } from "../../../../shared/client/index.ts";
import { useWrite } from "../../../../shared/client/react/index.ts";
import { type PartProps, Slot } from "../../../shell/index.ts";
import {
  Badge,
  Button,
  Checkbox,
  createEnterKeyHandler,
  Form,
  Notice,
  Textarea,
  type Tone,
  toast,
  useDraft,
  useNow,
} from "../../../ui/index.ts";
import { useAvailability, useDiscuss } from "../state.ts";

const DECISION_ROUTE = "POST W/discuss/interactions/{interaction_id}/decision";

interface InteractionBodyProps {
  part: InteractionPart;
  canDecide: boolean;
  isSubmitting: boolean;
  onDecide(decision: Omit<Args<typeof DECISION_ROUTE>, "interaction_id" | "expected_revision">): void;
}

function QuestionBody({ part, canDecide, isSubmitting, onDecide }: InteractionBodyProps) {
  const [selectedOptionId, setSelectedOptionId] = useState("");
  const [text, setText] = useDraft(`answer:${part.id}`, "");
  if (!canDecide) {
    const answer = part.options.find(({ id }) => id === part.decision)?.label ?? part.decision;
    return answer && <p className="wrap-anywhere text-muted">Your answer: {answer}</p>;
  }
  const decision = selectedOptionId || text.trim();
  const submitAnswer = () => decision && onDecide({ decision });
  return (
    <Form onSubmit={submitAnswer}>
      <fieldset aria-label="Choices" className="grid gap-1.5 empty:hidden">
        {part.options.map(({ id, label }) => (
          <Checkbox
            key={id}
            type="radio"
            name={part.id}
            label={label}
            checked={selectedOptionId === id}
            onChange={() => setSelectedOptionId(id)}
            className="cursor-pointer rounded-lg border px-3 py-2 hover:bg-subtle has-checked:border-accent"
          />
        ))}
      </fieldset>
      {part.allow_free_text && (
        <Textarea
          aria-label="Your answer"
          placeholder={part.options.length > 0 ? "Or write your own answer" : "Your answer"}
          maxLength={4000}
          className="min-h-9!"
          value={text}
          onKeyDown={createEnterKeyHandler(submitAnswer)}
          onChange={(event) => {
            setText(event.target.value);
            setSelectedOptionId("");
          }}
        />
      )}
      <Button type="submit" variant="primary" className="justify-self-start" busy={isSubmitting} disabled={!decision}>
        Send answer
      </Button>
    </Form>
  );
}

function ApprovalBody({ part, canDecide, isSubmitting, onDecide }: InteractionBodyProps) {
  const { review } = part;
  const originalProposal = review?.proposal ?? part.proposal;
  const [editedProposal, setEditedProposal] = useState(originalProposal);
  const [isReady, setIsReady] = useState(!originalProposal);
  const [shouldRemember, setShouldRemember] = useState(false);
  const proposal =
    editedProposal && originalProposal && editedProposal.version > originalProposal.version
      ? editedProposal
      : originalProposal;
  return (
    <>
      {review && review.title !== part.prompt && <p className="wrap-anywhere">{review.title}</p>}
      {review?.body && (
        <p dir="auto" className="wrap-anywhere whitespace-pre-wrap rounded-lg bg-subtle px-3 py-2">
          {review.body}
        </p>
      )}
      {proposal && (
        <Slot
          name="approval.proposal"
          proposal={proposal}
          editable={canDecide}
          onChange={setEditedProposal}
          onReady={setIsReady}
        />
      )}
      {canDecide && review?.remember && (
        <Checkbox
          label={`Don't ask again for this in ${review.remember.label}`}
          checked={shouldRemember}
          onChange={(event) => setShouldRemember(event.target.checked)}
        />
      )}
      {canDecide && (
        <div className="flex gap-2">
          <Button
            variant={review?.destructive ? "danger" : "primary"}
            busy={isSubmitting}
            disabled={!isReady}
            onClick={() => onDecide({ decision: "approve", proposal, remember: shouldRemember || undefined })}
          >
            Approve
          </Button>
          <Button disabled={isSubmitting} onClick={() => onDecide({ decision: "reject" })}>
            Reject
          </Button>
        </div>
      )}
    </>
  );
}

const stateBadges: Record<InteractionState, [string, Tone]> = {
  open: ["Waiting for you", "accent"],
  resolved: ["Approved", "success"],
  rejected: ["Rejected", "danger"],
  expired: ["Expired", "neutral"],
  stale: ["Out of date", "neutral"],
  superseded: ["Replaced", "neutral"],
};

export function InteractionCard({ part, message }: PartProps<InteractionPart>) {
  const conversation = useDiscuss();
  const canSend = useAvailability().data?.access === "full";
  const now = useNow();
  const reloadMessage = () => conversation.fetchMessage(message.id).catch(toast.error);
  const decisionMutation = useWrite(DECISION_ROUTE, {
    onSuccess({ turn }) {
      conversation.receive(turn.user, turn.response);
      return reloadMessage();
    },
  });

  const isApproval = part.kind === "approval";
  const state = part.state === "open" && Date.parse(part.expires_at) <= now ? "expired" : part.state;
  const [label, tone] = stateBadges[state];
  const Body = isApproval ? ApprovalBody : QuestionBody;
  const Icon = isApproval ? ShieldCheck : CircleHelp;
  const isOutdated = decisionMutation.error?.status === 409;
  const reloadButton = (
    <Button size="sm" onClick={() => reloadMessage().then(decisionMutation.reset)}>
      {isOutdated ? "Reload" : "Check status"}
    </Button>
  );
  return (
    <section
      aria-label={isApproval ? "Approval" : "Question"}
      className="grid grid-cols-1 gap-3 rounded-xl border bg-raised p-3.5 shadow-card"
    >
      <div className="flex items-start gap-2.5">
        <Icon className="mt-0.5 text-accent" />
        <p className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap font-medium">{part.prompt}</p>
        <Badge tone={tone}>{state === "resolved" && !isApproval ? "Answered" : label}</Badge>
      </div>
      <Body
        part={part}
        canDecide={state === "open" && canSend}
        isSubmitting={decisionMutation.isPending}
        onDecide={(decision) =>
          decisionMutation.mutate({ ...decision, interaction_id: part.id, expected_revision: part.revision })
        }
      />
      {decisionMutation.error && state === "open" && (
        <Notice tone="danger" action={reloadButton}>
          {decisionMutation.error.transient ? "Your decision could not be confirmed." : decisionMutation.error.message}
        </Notice>
      )}
      {(state === "expired" || state === "stale") && (
        <p className="text-[13px] text-muted">Nothing was changed. Ask again if you still want this.</p>
      )}
    </section>
  );
}
