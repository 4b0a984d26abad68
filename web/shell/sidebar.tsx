import { ArrowLeft, Search, Settings } from "lucide-react";
import { useRoute } from "wouter";
import { Kbd } from "../ui/index.ts";
import { ErrorBoundary } from "./boundary.tsx";
import { settingsGroups } from "./feature.ts";
import { NavGroup, NavLink, navItemClasses } from "./nav-link.tsx";
import { useNavigationEntries } from "./navigation-entries.ts";
import { useWorkspace } from "./session.ts";
import { Slot } from "./slots.tsx";
import { WorkspaceMenu } from "./workspace-menu.tsx";

function SettingsLinks() {
  const { buildPath } = useWorkspace();
  const { settings } = useNavigationEntries();
  return (
    <>
      <NavLink href={buildPath("")} exact icon={ArrowLeft} label="Back to work" />
      {settingsGroups.map((group) => {
        const entries = settings.filter((entry) => entry.group === group);
        if (entries.length === 0) return null;
        return (
          <NavGroup key={group} label={group}>
            {entries.map(({ page, label, icon }) => (
              <NavLink key={page} href={buildPath(`/settings/${page}`)} label={label} icon={icon} />
            ))}
          </NavGroup>
        );
      })}
    </>
  );
}

function WorkLinks({ onSearch }: { onSearch(): void }) {
  const { buildPath } = useWorkspace();
  return (
    <>
      <button type="button" onClick={onSearch} className={navItemClasses}>
        <Search />
        <span className="flex-1 text-start">Search</span>
        <span aria-hidden className="max-md:hidden">
          <Kbd>{navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}</Kbd>
        </span>
      </button>
      {useNavigationEntries().navigation.map(({ path: entryPath, label, icon, badge: Badge }) => (
        <NavLink key={entryPath} href={buildPath(entryPath)} label={label} icon={icon}>
          <ErrorBoundary>{Badge && <Badge />}</ErrorBoundary>
        </NavLink>
      ))}
      <Slot name="sidebar" />
    </>
  );
}

export function Sidebar({ onSearch }: { onSearch(): void }) {
  const { buildPath } = useWorkspace();
  const [isInSettings] = useRoute("/w/:workspace/settings/*?");
  return (
    <nav aria-label="Main" className="flex h-full flex-col gap-2 p-2 md:pt-3.5">
      <WorkspaceMenu />
      <div className="grid min-h-0 flex-1 grid-cols-1 content-start gap-px overflow-y-auto">
        {isInSettings ? <SettingsLinks /> : <WorkLinks onSearch={onSearch} />}
      </div>
      {!isInSettings && (
        <div className="grid grid-cols-1 gap-px">
          <Slot name="sidebar.footer" />
          <NavLink href={buildPath("/settings")} icon={Settings} label="Settings" />
        </div>
      )}
    </nav>
  );
}
