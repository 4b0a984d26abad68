CREATE TABLE `events` (
	`sequence` integer PRIMARY KEY NOT NULL,
	`subject` text NOT NULL,
	`data` text
);
--> statement-breakpoint
CREATE TABLE `facts` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `jobs` (
	`kind` text NOT NULL,
	`key` text NOT NULL,
	`due_at` integer NOT NULL,
	`attempts` integer NOT NULL,
	`payload` text NOT NULL,
	PRIMARY KEY(`kind`, `key`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `jobs_due` ON `jobs` (`due_at`);
--> statement-breakpoint
CREATE TABLE `keyed_results` (
	`position` integer PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`fingerprint` text,
	`result` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `keyed_results_key_unique` ON `keyed_results` (`key`);
--> statement-breakpoint
CREATE TABLE `stored_files` (
	`id` text PRIMARY KEY NOT NULL,
	`membership_id` text NOT NULL,
	`bytes` integer NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `stored_files_member` ON `stored_files` (`membership_id`);
--> statement-breakpoint
CREATE TABLE `task_import_changes` (
	`import_id` text NOT NULL,
	`subject_id` text NOT NULL,
	`change` text NOT NULL,
	PRIMARY KEY(`import_id`, `subject_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `imported_tasks` (
	`project_id` text NOT NULL,
	`identity` text NOT NULL,
	`task_id` text NOT NULL,
	`prints` text NOT NULL,
	PRIMARY KEY(`project_id`, `identity`)
);
--> statement-breakpoint
CREATE TABLE `task_imports` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text NOT NULL,
	`membership_id` text NOT NULL,
	`filename` text NOT NULL,
	`state` text NOT NULL,
	`rows` integer NOT NULL,
	`created` integer NOT NULL,
	`updated` integer NOT NULL,
	`skipped` integer NOT NULL,
	`kept` integer NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `task_imports_project` ON `task_imports` (`project_id`,`id`);
--> statement-breakpoint
CREATE TABLE `waiting_project_roles` (
	`email` text NOT NULL,
	`project_id` text NOT NULL,
	`role` text NOT NULL,
	PRIMARY KEY(`email`, `project_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `inbox_entries` (
	`membership_id` text NOT NULL,
	`id` text NOT NULL,
	`kind` text NOT NULL,
	`source_id` text,
	`item` text,
	`title` text NOT NULL,
	`excerpt` text NOT NULL,
	`href` text NOT NULL,
	`created_at` integer NOT NULL,
	`read_at` integer,
	PRIMARY KEY(`membership_id`, `id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `inbox_unread` ON `inbox_entries` (`membership_id`,`id`) WHERE read_at IS NULL;
--> statement-breakpoint
CREATE INDEX `inbox_source` ON `inbox_entries` (`source_id`);
--> statement-breakpoint
CREATE TABLE `item_apps` (
	`app_id` text PRIMARY KEY NOT NULL,
	`url` text NOT NULL,
	`issuer` text NOT NULL,
	`summary` text NOT NULL,
	`manifest` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `item_containers` (
	`conversation_id` text PRIMARY KEY NOT NULL,
	`type` text NOT NULL,
	`id` text NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE UNIQUE INDEX `item_containers_ref` ON `item_containers` (`type`,`id`);
--> statement-breakpoint
CREATE TABLE `agents` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`name` text,
	`instructions` text,
	`provider_id` text,
	`model` text,
	`temperature` real,
	`status` text DEFAULT 'active' NOT NULL,
	`permissions` text NOT NULL,
	`tool_ids` text,
	`active_tool_ids` text,
	`max_steps` integer NOT NULL,
	`tool_choice` text,
	`step_rules` text,
	`max_context_messages` integer
);
--> statement-breakpoint
CREATE TABLE `ai_providers` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`name` text NOT NULL,
	`kind` text NOT NULL,
	`default_model` text NOT NULL,
	`secret_id` text,
	`base_url` text,
	`config` text
);
--> statement-breakpoint
CREATE TABLE `secrets` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`name` text NOT NULL,
	`sealed_value` text NOT NULL,
	`implicit` integer DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE `actors` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text NOT NULL,
	`name` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`external_id` text,
	`agent_id` text,
	`instructions` text,
	`tags` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `actors_external` ON `actors` (`external_id`,`project_id`);
--> statement-breakpoint
CREATE TABLE `discussions` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text NOT NULL,
	`name` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`run_count` integer NOT NULL,
	`panel` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `discussion_runs` (
	`id` text PRIMARY KEY NOT NULL,
	`discussion_id` text,
	`project_id` text,
	`template` text,
	`owner_id` text,
	`position` integer,
	`filed_pass` integer,
	`transcript_id` text,
	`document_id` text,
	`trace_id` text,
	`doomed` integer DEFAULT false NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `discussion_runs_discussion` ON `discussion_runs` (`discussion_id`);
--> statement-breakpoint
CREATE INDEX `discussion_runs_owner` ON `discussion_runs` (`owner_id`) WHERE owner_id IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `discussion_runs_doomed` ON `discussion_runs` (`id`) WHERE doomed = 1;
--> statement-breakpoint
CREATE TABLE `discussion_tools` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text NOT NULL,
	`name` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`discussion_id` text NOT NULL,
	`description` text,
	`parameters` text
);
--> statement-breakpoint
CREATE TABLE `list_totals` (
	`list` text NOT NULL,
	`project_id` text NOT NULL,
	`total` integer NOT NULL,
	PRIMARY KEY(`list`, `project_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `traces` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text,
	`parent_id` text,
	`root_id` text,
	`run_id` text,
	`generation_id` text,
	`agent_id` text,
	`started_by` text,
	`status` text NOT NULL,
	`stop_reason` text,
	`error` text,
	`created_at` integer NOT NULL,
	`completed_at` integer,
	`steps` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `traces_project` ON `traces` (`project_id`,`id`);
--> statement-breakpoint
CREATE INDEX `traces_root` ON `traces` (`root_id`) WHERE root_id IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `traces_agent` ON `traces` (`agent_id`,`id`) WHERE agent_id IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `traces_generated` ON `traces` (`id`) WHERE generation_id IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `traces_generated_project` ON `traces` (`project_id`,`id`) WHERE generation_id IS NOT NULL;
--> statement-breakpoint
CREATE UNIQUE INDEX `traces_generation` ON `traces` (`generation_id`) WHERE generation_id IS NOT NULL;
--> statement-breakpoint
CREATE TABLE `transcript_turns` (
	`id` text PRIMARY KEY NOT NULL,
	`transcript_id` text NOT NULL,
	`position` integer NOT NULL,
	`actor_id` text,
	`step` text NOT NULL,
	`round` integer NOT NULL,
	`name` text NOT NULL,
	`content` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `transcript_turns_order` ON `transcript_turns` (`transcript_id`,`position`);
--> statement-breakpoint
CREATE INDEX `transcript_turns_actor` ON `transcript_turns` (`actor_id`);
--> statement-breakpoint
CREATE TABLE `transcripts` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text NOT NULL,
	`name` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `transcripts_project` ON `transcripts` (`project_id`,`id`);
--> statement-breakpoint
CREATE TABLE `reported_projects` (
	`membership_id` text NOT NULL,
	`project_id` text NOT NULL,
	PRIMARY KEY(`membership_id`, `project_id`)
);
--> statement-breakpoint
CREATE INDEX `reported_projects_project` ON `reported_projects` (`project_id`);
--> statement-breakpoint
CREATE TABLE `invitations` (
	`id` text PRIMARY KEY NOT NULL,
	`email` text NOT NULL,
	`role` text NOT NULL,
	`invited_by` text NOT NULL,
	`membership_id` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_email_unique` ON `invitations` (`email`);
--> statement-breakpoint
CREATE TABLE `members` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`email` text,
	`role` text NOT NULL,
	`timezone` text NOT NULL,
	`managed_by` text,
	`external_id` text,
	`created_at` integer NOT NULL,
	`removed_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `members_external` ON `members` (`managed_by`,`external_id`) WHERE removed_at IS NULL;
--> statement-breakpoint
CREATE INDEX `members_email` ON `members` (`email`);
--> statement-breakpoint
CREATE INDEX `members_role` ON `members` (`role`);
--> statement-breakpoint
CREATE INDEX `members_kind` ON `members` (`kind`,`id`) WHERE removed_at IS NULL;
--> statement-breakpoint
CREATE TABLE `usage` (
	`date` text NOT NULL,
	`source` text NOT NULL,
	`provider_id` text NOT NULL,
	`model` text NOT NULL,
	`calls` integer NOT NULL,
	`input_tokens` integer NOT NULL,
	`output_tokens` integer NOT NULL,
	`credits` integer NOT NULL,
	`failures` integer NOT NULL,
	`last_failure` text,
	`last_failure_at` integer,
	PRIMARY KEY(`date`, `source`, `provider_id`, `model`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `webhook_deliveries` (
	`position` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`webhook_id` text NOT NULL,
	`payload` text NOT NULL,
	`state` text NOT NULL,
	`attempts` integer NOT NULL,
	`last_result` text,
	`last_attempt_at` integer,
	`next_attempt_at` integer,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `webhook_deliveries_id_unique` ON `webhook_deliveries` (`id`);
--> statement-breakpoint
CREATE INDEX `webhook_deliveries_history` ON `webhook_deliveries` (`webhook_id`);
--> statement-breakpoint
CREATE INDEX `webhook_deliveries_due` ON `webhook_deliveries` (`webhook_id`,`next_attempt_at`) WHERE next_attempt_at IS NOT NULL;
--> statement-breakpoint
CREATE TABLE `webhooks` (
	`id` text PRIMARY KEY NOT NULL,
	`url` text NOT NULL,
	`events` text NOT NULL,
	`enabled` integer NOT NULL,
	`secret_version` integer NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `documents` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text,
	`owner_id` text,
	`kind` text NOT NULL,
	`title` text NOT NULL,
	`path` text,
	`filename` text,
	`size` integer NOT NULL,
	`lifecycle` text NOT NULL,
	`revision` integer NOT NULL,
	`updated_by` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`tags` text,
	`metadata` text,
	`content` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `documents_recent` ON `documents` (`kind`,`lifecycle`,`updated_at`,`id`);
--> statement-breakpoint
CREATE INDEX `documents_project` ON `documents` (`project_id`,`kind`,`lifecycle`,`updated_at`,`id`);
--> statement-breakpoint
CREATE INDEX `documents_owner` ON `documents` (`owner_id`) WHERE owner_id IS NOT NULL;
--> statement-breakpoint
CREATE UNIQUE INDEX `documents_path` ON `documents` (`path`,`project_id`) WHERE path IS NOT NULL;
--> statement-breakpoint
CREATE TABLE `ci_runs` (
	`repository` text NOT NULL,
	`commit_hash` text NOT NULL,
	`check_key` text NOT NULL,
	`name` text NOT NULL,
	`conclusion` text,
	`reported_at` integer NOT NULL,
	PRIMARY KEY(`repository`, `commit_hash`, `check_key`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `task_evidence` (
	`position` integer PRIMARY KEY NOT NULL,
	`task_id` text NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `task_evidence_task` ON `task_evidence` (`task_id`);
--> statement-breakpoint
CREATE TABLE `private_versions` (
	`id` text NOT NULL,
	`version` integer NOT NULL,
	`kind` text NOT NULL,
	`owner_id` text NOT NULL,
	`narrowing` text,
	`expires_at` integer NOT NULL,
	`data` text NOT NULL,
	PRIMARY KEY(`id`, `version`)
);
--> statement-breakpoint
CREATE INDEX `private_versions_owner` ON `private_versions` (`owner_id`,`kind`,`expires_at`);
--> statement-breakpoint
CREATE INDEX `private_versions_expiry` ON `private_versions` (`expires_at`);
--> statement-breakpoint
CREATE TABLE `project_labels` (
	`project_id` text NOT NULL,
	`name` text NOT NULL,
	PRIMARY KEY(`project_id`, `name`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `project_members` (
	`project_id` text NOT NULL,
	`membership_id` text NOT NULL,
	`role` text NOT NULL,
	PRIMARY KEY(`project_id`, `membership_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `projects` (
	`id` text PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`name` text NOT NULL,
	`description` text NOT NULL,
	`visibility` text NOT NULL,
	`sample` integer NOT NULL,
	`last_task_number` integer NOT NULL,
	`revision` integer NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`archived_at` integer
) WITHOUT ROWID;
--> statement-breakpoint
CREATE UNIQUE INDEX `projects_key_unique` ON `projects` (`key`);
--> statement-breakpoint
CREATE INDEX `projects_private` ON `projects` (`id`) WHERE visibility = 'private';
--> statement-breakpoint
CREATE TABLE `statuses` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text,
	`label` text NOT NULL,
	`category` text NOT NULL,
	`resolution` text,
	`position` integer NOT NULL,
	`revision` integer NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `statuses_project` ON `statuses` (`project_id`);
--> statement-breakpoint
CREATE TABLE `task_counts` (
	`project_id` text NOT NULL,
	`status_id` text NOT NULL,
	`count` integer NOT NULL,
	PRIMARY KEY(`project_id`, `status_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `receipts` (
	`sequence` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`owner_id` text,
	`project_id` text,
	`task_id` text,
	`committed_at` integer NOT NULL,
	`receipt` text NOT NULL,
	`inverse` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `receipts_id_unique` ON `receipts` (`id`);
--> statement-breakpoint
CREATE INDEX `receipts_owner` ON `receipts` (`owner_id`);
--> statement-breakpoint
CREATE INDEX `receipts_project` ON `receipts` (`project_id`);
--> statement-breakpoint
CREATE INDEX `receipts_task` ON `receipts` (`task_id`) WHERE task_id IS NOT NULL;
--> statement-breakpoint
CREATE TABLE `search_entries` (
	`position` integer PRIMARY KEY NOT NULL,
	`resource_id` text NOT NULL,
	`type` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `search_entries_resource_id_unique` ON `search_entries` (`resource_id`);
--> statement-breakpoint
CREATE TABLE `task_comments` (
	`id` text PRIMARY KEY NOT NULL,
	`task_id` text NOT NULL,
	`number` integer NOT NULL,
	`author_id` text NOT NULL,
	`actor` text NOT NULL,
	`agent_name` text,
	`revision` integer NOT NULL,
	`created_at` integer NOT NULL,
	`edited_at` integer,
	`deleted_at` integer,
	`body` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `task_comments_number` ON `task_comments` (`task_id`,`number`);
--> statement-breakpoint
CREATE TABLE `task_relations` (
	`id` text PRIMARY KEY NOT NULL,
	`source_id` text NOT NULL,
	`target_id` text NOT NULL,
	`type` text NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE UNIQUE INDEX `task_relations_source` ON `task_relations` (`source_id`,`type`,`target_id`);
--> statement-breakpoint
CREATE INDEX `task_relations_target` ON `task_relations` (`target_id`,`type`);
--> statement-breakpoint
CREATE TABLE `task_labels` (
	`task_id` text NOT NULL,
	`label` text NOT NULL,
	`shelf` text NOT NULL,
	`shelf_key` text NOT NULL,
	`due_key` text,
	`change_key` text NOT NULL,
	PRIMARY KEY(`task_id`, `label`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `task_labels_shelf` ON `task_labels` (`label`,`shelf`,`shelf_key`);
--> statement-breakpoint
CREATE INDEX `task_labels_due` ON `task_labels` (`label`,`due_key`) WHERE due_key IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `task_labels_change` ON `task_labels` (`label`,`change_key`);
--> statement-breakpoint
CREATE TABLE `tasks` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text NOT NULL,
	`number` integer NOT NULL,
	`code` text NOT NULL,
	`title` text NOT NULL,
	`status_id` text NOT NULL,
	`assignee_id` text,
	`pending_assignee` text,
	`external_key` text,
	`priority` text NOT NULL,
	`due_on` text,
	`labels` text NOT NULL,
	`lifecycle` text NOT NULL,
	`revision` integer NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`completed_at` integer,
	`resolution` text,
	`started` integer NOT NULL,
	`blocked` integer NOT NULL,
	`shelf` text NOT NULL,
	`shelf_key` text NOT NULL,
	`due_key` text,
	`change_key` text NOT NULL,
	`description` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tasks_code_unique` ON `tasks` (`code`);
--> statement-breakpoint
CREATE INDEX `tasks_shelf` ON `tasks` (`shelf`,`shelf_key`);
--> statement-breakpoint
CREATE INDEX `tasks_shelf_project` ON `tasks` (`project_id`,`shelf`,`shelf_key`);
--> statement-breakpoint
CREATE INDEX `tasks_shelf_assignee` ON `tasks` (`assignee_id`,`shelf`,`shelf_key`);
--> statement-breakpoint
CREATE INDEX `tasks_shelf_priority` ON `tasks` (`priority`,`shelf`,`shelf_key`);
--> statement-breakpoint
CREATE INDEX `tasks_shelf_status` ON `tasks` (`status_id`,`shelf`,`shelf_key`);
--> statement-breakpoint
CREATE INDEX `tasks_shelf_column` ON `tasks` (`project_id`,`status_id`,`shelf`,`shelf_key`);
--> statement-breakpoint
CREATE INDEX `tasks_due` ON `tasks` (`due_key`) WHERE due_key IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `tasks_due_project` ON `tasks` (`project_id`,`due_key`) WHERE due_key IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `tasks_due_assignee` ON `tasks` (`assignee_id`,`due_key`) WHERE due_key IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `tasks_due_priority` ON `tasks` (`priority`,`due_key`) WHERE due_key IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `tasks_change` ON `tasks` (`change_key`);
--> statement-breakpoint
CREATE INDEX `tasks_change_project` ON `tasks` (`project_id`,`change_key`);
--> statement-breakpoint
CREATE INDEX `tasks_change_assignee` ON `tasks` (`assignee_id`,`change_key`);
--> statement-breakpoint
CREATE INDEX `tasks_change_priority` ON `tasks` (`priority`,`change_key`);
--> statement-breakpoint
CREATE INDEX `tasks_blocked` ON `tasks` (`shelf_key`) WHERE blocked AND shelf = 'open';
--> statement-breakpoint
CREATE INDEX `tasks_blocked_project` ON `tasks` (`project_id`,`shelf_key`) WHERE blocked AND shelf = 'open';
--> statement-breakpoint
CREATE INDEX `tasks_blocked_assignee` ON `tasks` (`assignee_id`,`shelf_key`) WHERE blocked AND shelf = 'open';
--> statement-breakpoint
CREATE INDEX `tasks_started` ON `tasks` (`change_key`) WHERE started AND shelf = 'open';
--> statement-breakpoint
CREATE INDEX `tasks_started_project` ON `tasks` (`project_id`,`change_key`) WHERE started AND shelf = 'open';
--> statement-breakpoint
CREATE INDEX `tasks_started_assignee` ON `tasks` (`assignee_id`,`change_key`) WHERE started AND shelf = 'open';
--> statement-breakpoint
CREATE INDEX `tasks_external_key` ON `tasks` (`external_key`) WHERE external_key IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `tasks_pending_assignee` ON `tasks` (`pending_assignee`) WHERE pending_assignee IS NOT NULL;
--> statement-breakpoint
CREATE INDEX documents_listed ON documents (project_id, id) WHERE owner_id IS NULL AND lifecycle = 'active';
--> statement-breakpoint
CREATE TRIGGER transcript_added AFTER INSERT ON transcripts BEGIN
  INSERT INTO list_totals SELECT 'transcripts', coalesce(new.project_id, ''), 1 WHERE true
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER trace_added AFTER INSERT ON traces BEGIN
  INSERT INTO list_totals SELECT 'traces', coalesce(new.project_id, ''), 1 WHERE true
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
  INSERT INTO list_totals SELECT 'generations', coalesce(new.project_id, ''), 1 WHERE new.generation_id IS NOT NULL
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER listed_document_added AFTER INSERT ON documents BEGIN
  INSERT INTO list_totals SELECT 'documents', coalesce(new.project_id, ''), 1 WHERE new.owner_id IS NULL AND new.lifecycle = 'active'
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER transcript_removed AFTER DELETE ON transcripts BEGIN
  INSERT INTO list_totals SELECT 'transcripts', coalesce(old.project_id, ''), -1 WHERE true
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER trace_removed AFTER DELETE ON traces BEGIN
  INSERT INTO list_totals SELECT 'traces', coalesce(old.project_id, ''), -1 WHERE true
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
  INSERT INTO list_totals SELECT 'generations', coalesce(old.project_id, ''), -1 WHERE old.generation_id IS NOT NULL
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER listed_document_removed AFTER DELETE ON documents BEGIN
  INSERT INTO list_totals SELECT 'documents', coalesce(old.project_id, ''), -1 WHERE old.owner_id IS NULL AND old.lifecycle = 'active'
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE TRIGGER listed_document_moved AFTER UPDATE ON documents
WHEN (old.project_id, old.owner_id, old.lifecycle) IS NOT (new.project_id, new.owner_id, new.lifecycle) BEGIN
  INSERT INTO list_totals SELECT 'documents', coalesce(old.project_id, ''), -1 WHERE old.owner_id IS NULL AND old.lifecycle = 'active'
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
  INSERT INTO list_totals SELECT 'documents', coalesce(new.project_id, ''), 1 WHERE new.owner_id IS NULL AND new.lifecycle = 'active'
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
END;
--> statement-breakpoint
CREATE VIRTUAL TABLE search_index USING fts5(
  title, body, marks, content = '', contentless_delete = 1, tokenize = 'ascii', prefix = '2 3'
);
--> statement-breakpoint
CREATE VIRTUAL TABLE search_words USING fts5vocab(search_index, instance);
--> statement-breakpoint
CREATE TRIGGER labelled_task_added AFTER INSERT ON tasks WHEN new.labels != '[]' BEGIN
  INSERT INTO task_labels
    SELECT DISTINCT new.id, lower(value), new.shelf, new.shelf_key, new.due_key, new.change_key FROM json_each(new.labels);
END;
--> statement-breakpoint
CREATE TRIGGER labelled_task_changed AFTER UPDATE OF labels, shelf, shelf_key, due_key, change_key ON tasks
WHEN old.labels != '[]' OR new.labels != '[]' BEGIN
  DELETE FROM task_labels WHERE task_id = old.id;
  INSERT INTO task_labels
    SELECT DISTINCT new.id, lower(value), new.shelf, new.shelf_key, new.due_key, new.change_key FROM json_each(new.labels);
END;
--> statement-breakpoint
CREATE TRIGGER labelled_task_removed AFTER DELETE ON tasks WHEN old.labels != '[]' BEGIN
  DELETE FROM task_labels WHERE task_id = old.id;
END;
