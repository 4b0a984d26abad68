import { BookOpen, KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TokenView } from "../../../../shared/api/accounts/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { formatCount } from "../../../../shared/utilities/text.ts";
import {
  Button,
  ButtonLink,
  ConfirmDialog,
  EmptyState,
  formatDate,
  joinMetadata,
  List,
  Page,
  QueryView,
  Row,
  Section,
} from "../../../ui/index.ts";
import { NewTokenDialog, scopeLabels } from "./new-token.tsx";

function formatTokenSummary({ hint, scopes, project_ids, actions, expires_at, last_used_at }: TokenView): string {
  const broadestScope = (["assign:admin", "assign:write", "assign:read"] as const).find((scope) =>
    scopes.includes(scope),
  );
  const details = [
    `sk_…${hint}`,
    broadestScope && scopeLabels[broadestScope],
    scopes.includes("assign:discuss") && scopeLabels["assign:discuss"],
    project_ids && formatCount(project_ids.length, "Project"),
    actions?.join(" "),
    last_used_at ? `Used ${formatDate(last_used_at)}` : "Never used",
    expires_at && `Expires ${formatDate(expires_at)}`,
  ];
  return joinMetadata(details);
}

export function TokenList({ serviceAccountId, empty }: { serviceAccountId?: string; empty: ReactNode }) {
  const tokens = useRead("GET W/tokens", { membership_id: serviceAccountId }, { live: false });
  const revokeToken = useWrite("DELETE W/tokens/{token_id}");
  const [tokenToRevoke, setTokenToRevoke] = useState<TokenView>();
  return (
    <>
      <QueryView query={tokens} empty={empty}>
        {({ items }) => (
          <List label="Tokens">
            {items.map((token) => (
              <Row key={token.id} leading={<KeyRound />} title={token.name} description={formatTokenSummary(token)}>
                <Button size="sm" aria-label={`Revoke ${token.name}`} onClick={() => setTokenToRevoke(token)}>
                  Revoke
                </Button>
              </Row>
            ))}
          </List>
        )}
      </QueryView>
      {tokenToRevoke && (
        <ConfirmDialog
          title={`Revoke ${tokenToRevoke.name}?`}
          confirmLabel="Revoke"
          onConfirm={() => revokeToken.mutateAsync({ token_id: tokenToRevoke.id })}
          onClose={() => setTokenToRevoke(undefined)}
        >
          Whatever uses this token stops working at once.
        </ConfirmDialog>
      )}
    </>
  );
}

export function TokensPage() {
  const [isCreating, setIsCreating] = useState(false);
  const createButton = (
    <Button variant="primary" size="sm" icon={Plus} onClick={() => setIsCreating(true)}>
      New token
    </Button>
  );
  const referenceLink = (
    <ButtonLink href="/reference" size="sm" icon={BookOpen}>
      API reference
    </ButtonLink>
  );
  return (
    <Page title="Tokens" actions={createButton}>
      <Section title="Your tokens" description="A token acts as you, in this Workspace alone." actions={referenceLink}>
        <TokenList
          empty={
            <EmptyState icon={KeyRound} title="No tokens">
              Make one for a script, the terminal or an MCP client.
            </EmptyState>
          }
        />
      </Section>
      {isCreating && <NewTokenDialog onClose={() => setIsCreating(false)} />}
    </Page>
  );
}
