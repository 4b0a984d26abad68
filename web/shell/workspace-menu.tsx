import { ChevronsUpDown, LogOut, Monitor, Moon, Plus, Sun } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { useWrite } from "../../shared/client/react/index.ts";
import { Avatar, Menu, MenuItem, MenuLabel, MenuSeparator, toast } from "../ui/index.ts";
import { useWorkspace } from "./session.ts";
import { applyTheme, getStoredTheme } from "./theme.ts";

const themes = [
  { theme: "system", label: "System", icon: Monitor },
  { theme: "light", label: "Light", icon: Sun },
  { theme: "dark", label: "Dark", icon: Moon },
] as const;

function ThemeItems() {
  const [currentTheme] = useState(getStoredTheme);
  return themes.map(({ theme, label, icon }) => (
    <MenuItem key={theme} icon={icon} checked={theme === currentTheme} onSelect={() => applyTheme(theme)}>
      {label}
    </MenuItem>
  ));
}

export function WorkspaceMenu() {
  const { id, name, account, workspaces } = useWorkspace();
  const [, navigate] = useLocation();
  const signOut = useWrite("DELETE /api/v1/session", {
    onError: toast.error,
    onSuccess() {
      sessionStorage.clear();
      location.assign("/sign-in");
    },
  });
  const trigger = (
    <button
      type="button"
      aria-label={`${name}: Workspace and account menu`}
      className="flex h-9 w-full items-center gap-2 rounded-lg px-2 font-semibold hover:bg-hover aria-expanded:bg-hover"
    >
      <Avatar name={name} size="sm" square />
      <span className="min-w-0 flex-1 truncate text-start">{name}</span>
      <ChevronsUpDown className="size-3.5 text-muted" />
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuLabel>{account.email}</MenuLabel>
      {workspaces.map((workspace) => (
        <MenuItem key={workspace.id} checked={workspace.id === id} onSelect={() => navigate(`/w/${workspace.id}`)}>
          {workspace.name}
        </MenuItem>
      ))}
      {account.operator && (
        <MenuItem icon={Plus} onSelect={() => navigate("/workspaces")}>
          New Workspace
        </MenuItem>
      )}
      <MenuSeparator />
      <MenuLabel>Theme</MenuLabel>
      <ThemeItems />
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={() => signOut.mutate({})}>
        Sign out
      </MenuItem>
    </Menu>
  );
}
