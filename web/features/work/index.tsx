import { CircleDot, FileText, FolderKanban, GitCommitHorizontal, SquarePen, Trash2 } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  pages: [
    { path: "/tasks", component: createLazyComponent(() => import("./tasks/my-tasks.tsx"), "MyTasksPage") },
    { path: "/tasks/:code", component: createLazyComponent(() => import("./tasks/task-page.tsx"), "TaskPage") },
    { path: "/projects", component: createLazyComponent(() => import("./projects/projects-page.tsx"), "ProjectsPage") },
    {
      path: "/projects/:key",
      component: createLazyComponent(() => import("./projects/project-page.tsx"), "ProjectPage"),
    },
    {
      path: "/projects/:key/settings",
      component: createLazyComponent(() => import("./projects/settings.tsx"), "ProjectSettingsPage"),
    },
    { path: "/documents", component: createLazyComponent(() => import("./documents/list.tsx"), "DocumentsPage") },
    {
      path: "/documents/:id",
      component: createLazyComponent(() => import("./documents/document-page.tsx"), "DocumentPage"),
    },
    { path: "/search", component: createLazyComponent(() => import("./search-page.tsx"), "SearchPage") },
    { path: "/trash", component: createLazyComponent(() => import("./trash-page.tsx"), "TrashPage") },
    {
      path: "/proposals/:id",
      component: createLazyComponent(() => import("./proposals/proposal-page.tsx"), "ProposalPage"),
    },
    { path: "/evidence/:id", component: createLazyComponent(() => import("./evidence-page.tsx"), "EvidencePage") },
  ],
  navigation: [
    { path: "/tasks", label: "My Tasks", icon: CircleDot, order: 30 },
    { path: "/documents", label: "Documents", icon: FileText, order: 40 },
    { path: "/trash", label: "Archive and trash", icon: Trash2, order: 90 },
  ],
  settings: [
    {
      page: "github",
      label: "GitHub",
      group: "Developers",
      icon: GitCommitHorizontal,
      order: 50,
      role: "admin",
      component: createLazyComponent(() => import("./github-settings.tsx"), "GitHubSettingsPage"),
    },
  ],
  commands: [
    {
      label: "New Task",
      icon: SquarePen,
      shortcut: "c",
      role: "member",
      component: createLazyComponent(() => import("./tasks/new-task.tsx"), "NewTaskDialog"),
    },
    {
      label: "New Document",
      icon: FileText,
      role: "member",
      component: createLazyComponent(() => import("./documents/new-document.tsx"), "NewDocumentDialog"),
    },
    {
      label: "New Project",
      icon: FolderKanban,
      role: "member",
      component: createLazyComponent(() => import("./projects/new-project.tsx"), "NewProjectDialog"),
    },
  ],
  slots: {
    sidebar: createLazyComponent(() => import("./sidebar.tsx"), "ProjectLinks"),
    "approval.proposal": createLazyComponent(() => import("./proposals/card.tsx"), "ApprovalProposalCard"),
  },
});
