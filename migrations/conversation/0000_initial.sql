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
CREATE TABLE `files` (
	`id` text PRIMARY KEY NOT NULL,
	`filename` text NOT NULL,
	`bytes` integer NOT NULL,
	`sha256` text NOT NULL,
	`content_type` text NOT NULL,
	`created_at` integer NOT NULL,
	`sent_at` integer,
	`message_id` text,
	`reading` text
);
--> statement-breakpoint
CREATE INDEX `files_sent` ON `files` (`sent_at`);
--> statement-breakpoint
CREATE TABLE `staged_messages` (
	`import_id` text NOT NULL,
	`created_at` integer NOT NULL,
	`line` integer NOT NULL,
	`role` text NOT NULL,
	`content` text NOT NULL,
	PRIMARY KEY(`import_id`, `created_at`, `line`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `interactions` (
	`id` text PRIMARY KEY NOT NULL,
	`turn` integer NOT NULL,
	`message_revision` integer NOT NULL,
	`tool` text NOT NULL,
	`state` text NOT NULL,
	`revision` integer NOT NULL,
	`question` text NOT NULL,
	`review` text,
	`decision` text,
	`continuation` integer,
	`expires_at` integer NOT NULL,
	`decided_at` integer
);
--> statement-breakpoint
CREATE TABLE `remembered_approvals` (
	`id` text PRIMARY KEY NOT NULL,
	`agent_id` text NOT NULL,
	`tool` text NOT NULL,
	`scope` text NOT NULL,
	`label` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `remembered_approvals_agent_id_tool_scope_unique` ON `remembered_approvals` (`agent_id`,`tool`,`scope`);
--> statement-breakpoint
CREATE TABLE `item_claims` (
	`position` integer PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`fingerprint` text NOT NULL,
	`attempt_id` text NOT NULL,
	`state` text NOT NULL,
	`created_at` integer NOT NULL,
	`result` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `item_claims_key_unique` ON `item_claims` (`key`);
--> statement-breakpoint
CREATE TABLE `notes` (
	`id` text PRIMARY KEY NOT NULL,
	`source_message_id` text NOT NULL,
	`text` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `messages` (
	`sequence` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`revision` integer NOT NULL,
	`parent_id` text,
	`role` text NOT NULL,
	`kind` text NOT NULL,
	`state` text NOT NULL,
	`run_state` text,
	`author` text,
	`incoming_count` integer NOT NULL,
	`created_at` integer NOT NULL,
	`finalized_at` integer,
	`parts` text NOT NULL,
	`content` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `messages_id_unique` ON `messages` (`id`);
--> statement-breakpoint
CREATE TABLE `push_subscriptions` (
	`id` text PRIMARY KEY NOT NULL,
	`endpoint` text NOT NULL,
	`keys` text NOT NULL,
	`credential` text NOT NULL,
	`contact` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `push_subscriptions_endpoint_unique` ON `push_subscriptions` (`endpoint`);
--> statement-breakpoint
CREATE TABLE `reminders` (
	`id` text PRIMARY KEY NOT NULL,
	`position` integer NOT NULL,
	`state` text NOT NULL,
	`due_at` integer NOT NULL,
	`timezone` text NOT NULL,
	`repeat` text,
	`occurrence` integer NOT NULL,
	`delivered_occurrence` integer NOT NULL,
	`revision` integer NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`title` text NOT NULL,
	`note` text NOT NULL,
	`subject` text
);
--> statement-breakpoint
CREATE INDEX `reminders_position` ON `reminders` (`position`,`id`);
--> statement-breakpoint
CREATE TABLE `specialist_result_sources` (
	`project_id` text NOT NULL,
	`message_id` text NOT NULL,
	PRIMARY KEY(`project_id`, `message_id`)
);
--> statement-breakpoint
CREATE TABLE `specialist_runs` (
	`id` text PRIMARY KEY NOT NULL,
	`parent_run_id` text,
	`definition_id` text NOT NULL,
	`delivery_mode` text NOT NULL,
	`state` text NOT NULL,
	`summary` text NOT NULL,
	`error_code` text,
	`used_credits` integer NOT NULL,
	`interaction` text,
	`last_answer` text,
	`completion_message_id` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`assignment` text NOT NULL,
	`progress` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `specialist_runs_state` ON `specialist_runs` (`state`);
--> statement-breakpoint
CREATE TABLE `calls` (
	`goal` integer NOT NULL,
	`position` integer NOT NULL,
	`call` text NOT NULL,
	PRIMARY KEY(`goal`, `position`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `turns` (
	`sequence` integer PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`fingerprint` text NOT NULL,
	`request_sequence` integer NOT NULL,
	`extras` text NOT NULL,
	`goal` integer NOT NULL,
	`interaction_id` text,
	`earlier_receipts` text,
	`attempts` integer NOT NULL,
	`progress` integer NOT NULL,
	`usage` text,
	`started_at` integer,
	`stop` text,
	`finished_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `turns_key_unique` ON `turns` (`key`);
--> statement-breakpoint
CREATE INDEX `turns_open` ON `turns` (`sequence`) WHERE "turns"."finished_at" is null;
--> statement-breakpoint
CREATE VIRTUAL TABLE history_index USING fts5(text, content='', columnsize=0, tokenize='ascii', prefix='2 3');
--> statement-breakpoint
CREATE VIRTUAL TABLE history_words USING fts5vocab(history_index, instance);
