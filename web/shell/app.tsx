import { useMemo } from "react";
import { Route, Switch, useRoute } from "wouter";
import { createClient } from "../../shared/client/index.ts";
import { ColloquyProvider } from "../../shared/client/react/index.ts";
import { Toaster } from "../ui/toast.tsx";
import { ErrorBoundary } from "./boundary.tsx";
import { type Feature, FeaturesContext } from "./feature.ts";
import { revalidateSession, SessionGuard } from "./session-guard.tsx";

export function App({ features }: { features: Feature[] }) {
  const workspaceId = useRoute("/w/:id/*?")[1]?.id;
  const [isRootPath] = useRoute("/");
  const client = useMemo(() => createClient({ workspaceId, onSignedOut: revalidateSession }), [workspaceId]);
  return (
    <FeaturesContext value={features}>
      {/* Changing `key` resets the query cache, so data from another Workspace or from before sign-in is never shown. */}
      <ColloquyProvider key={workspaceId ?? String(isRootPath)} client={client}>
        <ErrorBoundary>
          <Switch>
            {features
              .flatMap((feature) => feature.publicPages ?? [])
              .map(({ path, component: Content }) => (
                <Route key={path} path={path}>
                  <Content />
                </Route>
              ))}
            <Route>
              <SessionGuard workspaceId={workspaceId} />
            </Route>
          </Switch>
        </ErrorBoundary>
      </ColloquyProvider>
      <Toaster />
    </FeaturesContext>
  );
}
