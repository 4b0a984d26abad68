import { Blocks, Inbox } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";
import { AppsLink, InboxBadge } from "./navigation.tsx";

const importBrowsePages = () => import("./browse.tsx");
const importSlots = () => import("./slots.tsx");

export default defineWebFeature({
  pages: [
    { path: "/inbox", component: createLazyComponent(() => import("./inbox.tsx"), "InboxPage") },
    { path: "/items", component: createLazyComponent(importBrowsePages, "AppsPage") },
    { path: "/items/container", component: createLazyComponent(importBrowsePages, "ContainerPage") },
    { path: "/items/item", component: createLazyComponent(() => import("./item-page.tsx"), "ItemPage") },
  ],
  navigation: [{ path: "/inbox", label: "Inbox", icon: Inbox, order: 20, badge: InboxBadge }],
  settings: [
    {
      page: "apps",
      label: "Item providers",
      icon: Blocks,
      group: "Developers",
      order: 20,
      role: "admin",
      component: createLazyComponent(() => import("./providers.tsx"), "ItemProvidersPage"),
    },
  ],
  slots: {
    sidebar: AppsLink,
    "task.timeline": createLazyComponent(importSlots, "TaskTimeline"),
    "document.discussion": createLazyComponent(importSlots, "DocumentDiscussion"),
  },
});
