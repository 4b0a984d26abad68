import type { TaskPriority } from "../../../shared/api/tasks/schemas.ts";

interface SampleTask {
  title: string;
  description: string;
  status: string;
  priority: TaskPriority;
  labels: string[];
  isAssignedToOwner?: boolean;
  dueInDays?: number;
  idleDays?: number;
  comment?: string;
  /** The number of the Task that this one blocks. */
  blockedTaskNumber?: number;
}

export const sampleProject = {
  key: "ASG",
  name: "Website launch",
  description: "Sample work to try Colloquy on: a new website, a week from launch.",
};

export const sampleTasks: SampleTask[] = [
  {
    title: "Write the launch announcement",
    description:
      "A blog post and a short e-mail for existing customers.\n\n- What is new, in three points\n- A link to the pricing page\n- Who to write to with questions",
    status: "In Progress",
    priority: "high",
    labels: ["content"],
    isAssignedToOwner: true,
    dueInDays: 0,
    comment: "The first draft is written. It still needs a closing paragraph.",
  },
  {
    title: "Fix the sign-up form on small screens",
    description: "Below 400 pixels the submit button slides under the footer and cannot be tapped.",
    status: "Todo",
    priority: "urgent",
    labels: ["bug"],
    isAssignedToOwner: true,
    dueInDays: -1,
    idleDays: 2,
  },
  {
    title: "Publish the pricing page",
    description: "Three plans, with monthly and yearly prices. It goes live once the prices are approved.",
    status: "Todo",
    priority: "medium",
    labels: ["content"],
    isAssignedToOwner: true,
    dueInDays: 4,
    idleDays: 1,
  },
  {
    title: "Approve the final prices",
    description: "Choose between a 15% and a 20% discount for yearly billing.",
    status: "In Review",
    priority: "high",
    labels: [],
    dueInDays: 2,
    idleDays: 1,
    blockedTaskNumber: 3,
  },
  {
    title: "Redirect the old blog addresses",
    description: "Each post under /news moves to /blog. Old links must keep working.",
    status: "In Progress",
    priority: "medium",
    labels: ["infrastructure"],
    idleDays: 9,
    comment: "Posts from the last two years are done. The older ones use another address pattern.",
  },
  {
    title: "Improve onboarding",
    description: "New visitors get lost.",
    status: "Backlog",
    priority: "none",
    labels: [],
    idleDays: 5,
  },
  {
    title: "Set up the staging site",
    description: "A copy of the site for review, kept out of search engines.",
    status: "Done",
    priority: "medium",
    labels: ["infrastructure"],
    isAssignedToOwner: true,
    idleDays: 1,
  },
  {
    title: "Choose the typeface",
    description: "It must cover Latin, Greek and Cyrillic.",
    status: "Done",
    priority: "low",
    labels: ["design"],
    idleDays: 4,
  },
];

export const sampleDocuments = [
  {
    title: "Launch plan",
    content: `The website launches once the checklist below is complete.

## Checklist

1. The sign-up form works on phones.
2. The prices are approved and the pricing page is published.
3. Old blog addresses redirect.
4. The announcement is ready to send.

## If something goes wrong

Point the domain back at the old site. It stays online for 30 days after the launch.
`,
  },
  {
    title: "Onboarding requirements",
    content: `A new visitor should reach their first project within five minutes.

- Sign-up asks for a name, an e-mail address and a password, and nothing else.
- The first screen offers one next step.
- Success means that 60% of new accounts create a project on their first day.
`,
  },
];
