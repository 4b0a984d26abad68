import type { ReactNode } from "react";
import { useLocationProperty } from "wouter/use-browser-location";
import { Button } from "../../../ui/index.ts";

/** Reads `token` from the URL fragment, which is never sent to servers or proxies and so stays out of their logs. */
export const useLinkToken = () => useLocationProperty(() => new URLSearchParams(location.hash.slice(1)).get("token"));

/**
 * Loads `path` as a new document and replaces the history entry. This discards data cached while signed out and removes
 * any token from the history.
 */
export const redirectWithReload = (path = "/") => location.replace(path);

export const redirectToWorkspace = ({ workspace_id }: { workspace_id: string }) =>
  redirectWithReload(`/w/${workspace_id}`);

export function SubmitButton({
  mutation,
  children,
}: {
  mutation: { isPending: boolean; isSuccess: boolean };
  children: ReactNode;
}) {
  return (
    <Button type="submit" variant="primary" busy={mutation.isPending || mutation.isSuccess}>
      {children}
    </Button>
  );
}

export const Footnote = ({ children }: { children: ReactNode }) => (
  <p className="text-center text-[13px] text-muted">{children}</p>
);
