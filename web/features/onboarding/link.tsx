import { Rocket } from "lucide-react";
import { NavLink, useWorkspace } from "../../shell/index.ts";
import { useLocalStorage } from "../../ui/index.ts";

/** Onboarding steps are shown to admins only, until the admin hides them in this browser. */
export function useOnboarding() {
  const { membershipId, hasRole } = useWorkspace();
  const [hiddenFlag, setHiddenFlag] = useLocalStorage(`started:${membershipId}`);
  return { isVisible: hasRole("admin") && !hiddenFlag, hide: () => setHiddenFlag("yes") };
}

export function StartLink() {
  const { buildPath } = useWorkspace();
  return useOnboarding().isVisible && <NavLink href={buildPath("/start")} icon={Rocket} label="Get started" />;
}
