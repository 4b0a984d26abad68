import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useState } from "react";
import { IconButton } from "./button.tsx";
import { joinClasses } from "./classes.ts";
import { toast } from "./toast.tsx";

/**
 * Imported on the first hover, focus or click, because it would take a sixth of the initial bundle's size budget. Menu
 * items render only after it has loaded.
 */
let DropdownMenu: typeof import("./menu-primitives.ts").DropdownMenu;

async function loadPrimitives() {
  ({ DropdownMenu } = await import("./menu-primitives.ts"));
}

interface MenuProps {
  /** The button that opens the menu. Defaults to an ellipsis button labelled with `label`. */
  trigger?: ReactElement;
  label?: string;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, label = "More actions", align = "end", children }: MenuProps) {
  const [isActivated, setIsActivated] = useState(false);
  const button = trigger ?? <IconButton size="sm" icon={Ellipsis} label={label} />;
  if (!isActivated) {
    const preloadPrimitives = () => loadPrimitives().catch(() => {});
    return cloneElement(button as ReactElement<ComponentProps<"button">>, {
      "aria-haspopup": "menu",
      "aria-expanded": false,
      onFocus: preloadPrimitives,
      onPointerEnter: preloadPrimitives,
      onClick: () =>
        loadPrimitives().then(
          () => setIsActivated(true),
          () => toast.error("The menu could not be loaded. Reload the page."),
        ),
    });
  }
  return (
    <DropdownMenu.Root modal={false} defaultOpen>
      <DropdownMenu.Trigger asChild>{button}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className="floating max-h-(--radix-popper-available-height) min-w-48 max-w-80 overflow-y-auto p-1"
          // Preserves the focus if the selected item moved it.
          onCloseAutoFocus={(event) => document.activeElement !== document.body && event.preventDefault()}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  onSelect(): void;
  /** If defined, the item is rendered as a radio item. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, checked, danger, children, ...props }: MenuItemProps) {
  return (
    <DropdownMenu.Item
      {...props}
      {...(checked !== undefined && { role: "menuitemradio", "aria-checked": checked })}
      className={joinClasses(
        "flex min-h-8 cursor-pointer select-none items-center gap-2.5 rounded-lg px-2.5 outline-none data-highlighted:bg-hover data-disabled:opacity-50",
        danger && "text-danger",
      )}
    >
      {Icon && <Icon className={danger ? undefined : "text-muted"} />}
      <span className="flex min-w-0 flex-1 items-center gap-2 truncate">{children}</span>
      {checked && <Check />}
    </DropdownMenu.Item>
  );
}

export const MenuLabel = ({ children }: { children: ReactNode }) => (
  <DropdownMenu.Label className="truncate px-2.5 py-1.5 text-muted text-xs">{children}</DropdownMenu.Label>
);

export const MenuSeparator = () => <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;
