import { MessageCircle, ShieldCheck } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";
import { DiscussBadge } from "./badge.tsx";

const DiscussPage = createLazyComponent(() => import("./page.tsx"), "DiscussPage");

export default defineWebFeature({
  pages: [{ path: "/discuss", component: DiscussPage }],
  navigation: [
    { path: "/discuss", label: "Discuss", icon: MessageCircle, order: 10, shortcut: "g", badge: DiscussBadge },
  ],
  settings: [
    {
      page: "approvals",
      label: "Remembered approvals",
      icon: ShieldCheck,
      group: "Personal",
      order: 40,
      component: createLazyComponent(() => import("./remembered-approvals.tsx"), "RememberedApprovalsPage"),
    },
  ],
});
