import { PanelLeft, SearchX } from "lucide-react";
import { useState } from "react";
import { Redirect, Route, Switch, useLocation } from "wouter";
import { useLiveWorkspace } from "../../shared/client/react/index.ts";
import { ButtonLink, EmptyState, IconButton, LoadingSkeleton, Page } from "../ui/index.ts";
import { HeaderPrefixContext } from "../ui/page.tsx";
import { ErrorBoundary } from "./boundary.tsx";
import { type CommandEntry, createLazyComponent, useFeatures } from "./feature.ts";
import { useNavigationEntries } from "./navigation-entries.ts";
import { useWorkspace } from "./session.ts";
import { useShortcuts } from "./shortcuts.ts";
import { Sidebar } from "./sidebar.tsx";
import { Slot } from "./slots.tsx";

const Drawer = createLazyComponent(() => import("./drawer.tsx"), "Drawer");
const CommandPalette = createLazyComponent(() => import("./palette.tsx"), "CommandPalette");

function PageRoutes() {
  const { buildPath } = useWorkspace();
  const { navigation, settings } = useNavigationEntries();
  const pages = [
    ...useFeatures().flatMap((feature) => feature.pages ?? []),
    ...settings.map(({ page, component }) => ({ path: `/settings/${page}/*?`, component })),
  ];
  return (
    <Switch>
      {pages.map(({ path: pattern, component: Content }) => (
        <Route key={pattern} path={buildPath(pattern)}>
          {(params) => (
            <ErrorBoundary key={pattern + JSON.stringify(params)} loadingFallback={<LoadingSkeleton rows={5} />}>
              <Content />
            </ErrorBoundary>
          )}
        </Route>
      ))}
      <Route path={buildPath("")}>{navigation[0] && <Redirect replace to={buildPath(navigation[0].path)} />}</Route>
      <Route path={buildPath("/settings")}>
        {settings[0] && <Redirect replace to={buildPath(`/settings/${settings[0].page}`)} />}
      </Route>
      <Route>
        <Page title="Not found">
          <EmptyState
            icon={SearchX}
            title="There is no page here"
            action={<ButtonLink href={buildPath("")}>Go home</ButtonLink>}
          >
            The link may be wrong, or the page may need a higher role.
          </EmptyState>
        </Page>
      </Route>
    </Switch>
  );
}

function LiveUpdates() {
  useLiveWorkspace();
  return null;
}

/** Renders the sidebar, the current page, and the open overlay (drawer, command palette or command dialog). */
export function WorkspaceLayout() {
  const { buildPath } = useWorkspace();
  const { navigation, commands } = useNavigationEntries();
  const [location, navigate] = useLocation();
  const [overlay, setOverlay] = useState<"drawer" | "palette" | CommandEntry | null>(null);
  const [previousLocation, setPreviousLocation] = useState(location);
  const closeOverlay = () => setOverlay(null);
  if (previousLocation !== location) {
    setPreviousLocation(location);
    // The drawer stays open when navigating to Settings, because it then lists the settings pages.
    const isEnteringSettings = location === buildPath("/settings") || previousLocation === buildPath("/settings");
    if (!isEnteringSettings) closeOverlay();
  }

  useShortcuts(
    (letter) => {
      if (overlay) return false;
      const entry = navigation.find(({ shortcut }) => shortcut === letter);
      const command = commands.find(({ shortcut }) => shortcut === letter);
      if (entry) navigate(buildPath(entry.path));
      else if (command) setOverlay(command);
      return Boolean(entry ?? command);
    },
    () => setOverlay(overlay === "palette" ? null : "palette"),
  );

  const sidebar = <Sidebar onSearch={() => setOverlay("palette")} />;
  const drawerButton = (
    <IconButton icon={PanelLeft} label="Open navigation" className="md:hidden" onClick={() => setOverlay("drawer")} />
  );
  return (
    <div className="flex h-dvh">
      <a href="#page" className="floating fixed start-3 -top-40 px-3 py-2 focus:top-3">
        Skip to content
      </a>
      <div className="w-60 shrink-0 max-md:hidden">{sidebar}</div>
      <main
        id="page"
        tabIndex={-1}
        className="flex min-w-0 flex-1 flex-col overflow-hidden bg-surface outline-none md:my-2 md:me-2 md:rounded-xl md:border md:shadow-card"
      >
        <HeaderPrefixContext value={drawerButton}>
          <PageRoutes />
        </HeaderPrefixContext>
      </main>
      <ErrorBoundary>
        {overlay === "drawer" && <Drawer onClose={closeOverlay}>{sidebar}</Drawer>}
        {overlay === "palette" && <CommandPalette onClose={closeOverlay} onCommand={setOverlay} />}
        {overlay && typeof overlay === "object" && <overlay.component onClose={closeOverlay} />}
      </ErrorBoundary>
      <LiveUpdates />
      <Slot name="background" />
    </div>
  );
}
