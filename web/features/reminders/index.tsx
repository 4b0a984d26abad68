import { AlarmClock } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  pages: [{ path: "/reminders", component: createLazyComponent(() => import("./page.tsx"), "RemindersPage") }],
  navigation: [{ path: "/reminders", label: "Reminders", icon: AlarmClock, order: 35 }],
  commands: [
    {
      label: "New reminder",
      icon: AlarmClock,
      component: createLazyComponent(() => import("./dialogs.tsx"), "NewReminderDialog"),
    },
  ],
  parts: { reminder: createLazyComponent(() => import("./card.tsx"), "ReminderCard") },
});
