import { Link, Redirect, useSearchParams } from "wouter";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { CenteredPage, Field, Form, getBrowserTimezone, Input } from "../../../ui/index.ts";
import { PasswordField } from "../fields.tsx";
import { OidcButton, OidcErrorNotice } from "../oidc.tsx";
import { Footnote, redirectWithReload, SubmitButton } from "./common.tsx";

/** Prevents an open redirect: returns `next` only if it is on this origin, otherwise "/". */
function toSameOriginUrl(next: string | null): string {
  const url = URL.parse(next ?? "/", location.origin);
  return url?.origin === location.origin && url.protocol === location.protocol ? url.href : "/";
}

export function SignInPage() {
  const redirectUrl = toSameOriginUrl(useSearchParams()[0].get("next"));
  const deployment = useRead("GET /api/v1/deployment", {}, { live: false });
  const signIn = useWrite("POST /api/v1/session", { onSuccess: () => redirectWithReload(redirectUrl) });
  if (deployment.data?.set_up === false) return <Redirect replace to="/setup" />;

  return (
    <CenteredPage title="Sign in to Colloquy">
      <OidcErrorNotice />
      <Form
        mutation={signIn}
        onSubmit={(values: Record<"email" | "password", string>) =>
          signIn.mutate({ ...values, timezone: getBrowserTimezone() })
        }
      >
        <Field label="E-mail">
          <Input name="email" type="email" autoComplete="username" required autoFocus />
        </Field>
        <PasswordField />
        <SubmitButton mutation={signIn}>Sign in</SubmitButton>
      </Form>
      <OidcButton next={redirectUrl} />
      <Footnote>
        <Link href="/recover" className="link">
          Forgot your password?
        </Link>
      </Footnote>
    </CenteredPage>
  );
}
