import { useSearchParams } from "wouter";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { Button, Notice, toast } from "../../ui/index.ts";

const errorMessages = new Map([
  ["invitation_required", "No account is linked to that identity. Ask an admin for an invitation."],
  ["invitation_for_another_address", "That identity has another e-mail address than the one that was invited."],
  ["account_not_linked", "Your account is not linked to that identity. Use your password, then link it in Settings."],
  ["account_already_linked_to_different_user", "That identity is already linked to another account."],
  ["access_denied", "The provider did not let you in."],
  ["email_not_found", "The provider did not share an e-mail address."],
]);

export const useOidcProvider = () => useRead("GET /api/v1/deployment", {}, { live: false }).data?.oidc;

/**
 * Shows the message for the `error` URL parameter of an OIDC callback. The parameter is untrusted, so its value is
 * never displayed.
 */
export function OidcErrorNotice() {
  const code = useSearchParams()[0].get("error");
  if (!code) return null;
  return <Notice tone="danger">{errorMessages.get(code) ?? "Single sign-on did not complete. Try again."}</Notice>;
}

export function OidcButton({ next, invitationToken }: { next: string; invitationToken?: string }) {
  const provider = useOidcProvider();
  const startSignIn = useWrite("POST /api/v1/oidc/start", {
    onSuccess: ({ url }) => location.assign(url),
    onError: toast.error,
  });
  if (!provider) return null;
  return (
    <Button
      busy={startSignIn.isPending}
      onClick={() => startSignIn.mutate({ next, invitation_token: invitationToken })}
    >
      Continue with {provider.name}
    </Button>
  );
}
