export { Button, ButtonLink, getButtonClasses, IconButton } from "./button.tsx";
export { joinClasses, type Tone } from "./classes.ts";
export { type Completion, findMentionQuery, useCompletions } from "./completions.tsx";
export { CopyButton, CopyField } from "./copy.tsx";
export { ConfirmDialog, Dialog } from "./dialog.tsx";
export { useDraft } from "./drafts.ts";
export {
  Checkbox,
  Field,
  Form,
  Input,
  type MutationState,
  Select,
  SelectOptions,
  Switch,
  Textarea,
  toggleItem,
} from "./form.tsx";
export { Avatar, Badge, Chip, Kbd, UnreadCount } from "./labels.tsx";
export { DataTable, List, Row, Tabs } from "./list.tsx";
export { useLocalStorage } from "./local-storage.ts";
export { Markdown, type MarkdownLinkOptions, type Mentions, SafeLink } from "./markdown.tsx";
export { Menu, MenuItem, MenuLabel, MenuSeparator } from "./menu.tsx";
export { joinMetadata } from "./metadata.ts";
export { Card, CenteredPage, Logo, Page, Section } from "./page.tsx";
export { Popover } from "./popover.tsx";
export { EmptyState, ErrorState, LoadingSkeleton, Notice, QueryView, Spinner } from "./states.tsx";
export { createStore } from "./store.ts";
export { formatDate, formatDateTime, getBrowserTimezone, listTimezones, RelativeTime, useNow } from "./time.tsx";
export { toast } from "./toast.tsx";
export { createEnterKeyHandler, isComposing, useDebounced } from "./typing.ts";
export { WeekdayPicker } from "./weekday-picker.tsx";
