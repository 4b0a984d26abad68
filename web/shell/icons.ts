import { Bot, CircleDot, FileText, FolderKanban, MessageSquare, User } from "lucide-react";

export const entityIcons = {
  task: CircleDot,
  project: FolderKanban,
  document: FileText,
  user: User,
  person: User,
  agent: Bot,
  comment: MessageSquare,
  message: MessageSquare,
};
