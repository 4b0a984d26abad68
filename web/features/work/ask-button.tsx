import { Sparkles } from "lucide-react";
import { useAskDiscuss } from "../../shell/index.ts";
import { Button } from "../../ui/index.ts";

type AskButtonProps = Parameters<ReturnType<typeof useAskDiscuss>>[0];

/** Opens Discuss with the given context. On narrow screens only the icon is shown, to leave room for the page title. */
export function AskButton(props: AskButtonProps) {
  const askDiscuss = useAskDiscuss();
  return (
    <Button size="sm" icon={Sparkles} onClick={() => askDiscuss(props)}>
      <span className="max-sm:sr-only">Ask Discuss</span>
    </Button>
  );
}
