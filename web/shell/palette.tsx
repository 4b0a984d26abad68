import { Command } from "cmdk";
import { type LucideIcon, MessageCircle, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { webPaths } from "../../shared/api/core/links.ts";
import type { SearchResult } from "../../shared/api/search/schemas.ts";
import { useRead } from "../../shared/client/react/index.ts";
import { Modal, ModalTitle } from "../ui/dialog.tsx";
import { Kbd, Notice, Spinner, useDebounced } from "../ui/index.ts";
import { useAskDiscuss } from "./discuss-draft.ts";
import type { CommandEntry } from "./feature.ts";
import { entityIcons } from "./icons.ts";
import { useNavigationEntries } from "./navigation-entries.ts";
import { useWorkspace } from "./session.ts";

interface PaletteItemProps {
  value: string;
  icon: LucideIcon;
  label: string;
  onSelect(): void;
  children?: ReactNode;
}

function PaletteItem({ icon: Icon, label, children, ...props }: PaletteItemProps) {
  return (
    <Command.Item
      {...props}
      className="flex h-9 cursor-pointer items-center gap-2.5 rounded-lg px-2.5 data-[selected=true]:bg-hover"
    >
      <Icon className="text-muted" />
      <span className="min-w-0 flex-1 truncate">{label}</span>
      <span className="max-w-[40%] truncate text-muted text-xs">{children}</span>
    </Command.Item>
  );
}

function PaletteGroup({ heading, children }: { heading: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  const label = <div className="px-2.5 pt-2 pb-1 text-muted text-xs">{heading}</div>;
  return (
    <Command.Group value={heading} heading={label}>
      {children}
    </Command.Group>
  );
}

const pathBuildersByType = {
  task: webPaths.task,
  comment: webPaths.task,
  project: webPaths.project,
  document: webPaths.document,
};

const buildResultHref = (workspaceId: string, { resource_type, locator }: SearchResult) =>
  resource_type === "person"
    ? webPaths.settings(workspaceId, "members")
    : pathBuildersByType[resource_type](workspaceId, locator);

export function CommandPalette({ onClose, onCommand }: { onClose(): void; onCommand(command: CommandEntry): void }) {
  const { id, buildPath } = useWorkspace();
  const { navigation, settings, commands } = useNavigationEntries();
  const [, navigate] = useLocation();
  const [text, setText] = useState("");
  const askDiscuss = useAskDiscuss();
  const query = useDebounced(text.trim(), 100);
  const searchQuery = useRead("GET W/search", query.length >= 2 ? { q: query, limit: 8 } : null, {
    keepPrevious: true,
    live: false,
  });
  const results = (text.trim().length >= 2 && searchQuery.data?.items) || [];
  const matchesText = ({ label }: { label: string }) => label.toLowerCase().includes(text.trim().toLowerCase());
  function closeAndNavigate(targetPath: string) {
    onClose();
    navigate(targetPath);
  }
  return (
    <Modal onClose={onClose} className="floating inset-x-3 top-[12dvh] mx-auto max-w-xl overflow-hidden">
      <ModalTitle className="sr-only">Command palette</ModalTitle>
      <Command label="Search or run a command" shouldFilter={false} vimBindings={false} loop>
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="text-muted" />
          <Command.Input
            value={text}
            onValueChange={setText}
            maxLength={200}
            placeholder="Search or run a command…"
            className="h-12 min-w-0 flex-1 text-base outline-none"
          />
          {searchQuery.isFetching && <Spinner label="Searching" />}
        </div>
        {searchQuery.error && (
          <Notice tone="danger" className="m-1.5">
            {searchQuery.error.message}
          </Notice>
        )}
        <Command.List tabIndex={0} className="max-h-[min(24rem,60dvh)] overflow-y-auto p-1.5">
          <PaletteGroup heading="Actions">
            {commands.filter(matchesText).map((command) => (
              <PaletteItem
                key={command.label}
                value={command.label}
                label={command.label}
                icon={command.icon}
                onSelect={() => onCommand(command)}
              >
                {command.shortcut && <Kbd>{command.shortcut.toUpperCase()}</Kbd>}
              </PaletteItem>
            ))}
          </PaletteGroup>
          <PaletteGroup heading="Go to">
            {navigation.filter(matchesText).map(({ path: targetPath, label, icon, shortcut }) => (
              <PaletteItem
                key={targetPath}
                value={targetPath}
                label={label}
                icon={icon}
                onSelect={() => closeAndNavigate(buildPath(targetPath))}
              >
                {shortcut && <Kbd>{shortcut.toUpperCase()}</Kbd>}
              </PaletteItem>
            ))}
          </PaletteGroup>
          <PaletteGroup heading="Settings">
            {settings.filter(matchesText).map(({ page, label, icon }) => (
              <PaletteItem
                key={page}
                value={page}
                label={label}
                icon={icon}
                onSelect={() => closeAndNavigate(buildPath(`/settings/${page}`))}
              />
            ))}
          </PaletteGroup>
          <PaletteGroup heading="Results">
            {results.map((result) => (
              <PaletteItem
                key={result.resource_id}
                value={result.resource_id}
                label={result.title}
                icon={entityIcons[result.resource_type]}
                onSelect={() => closeAndNavigate(buildResultHref(id, result))}
              >
                {result.task_id ? result.locator : result.subtitle}
              </PaletteItem>
            ))}
          </PaletteGroup>
          {results.length > 0 && (
            <PaletteItem
              value="all"
              icon={Search}
              label="All results"
              onSelect={() => closeAndNavigate(buildPath(`/search?${new URLSearchParams({ q: query })}`))}
            />
          )}
          {text.trim() && query === text.trim() && !searchQuery.isFetching && (
            <PaletteItem
              value="ask"
              icon={MessageCircle}
              label={`Ask Discuss: ${query}`}
              onSelect={() => {
                onClose();
                askDiscuss({ text: query });
              }}
            />
          )}
        </Command.List>
      </Command>
    </Modal>
  );
}
