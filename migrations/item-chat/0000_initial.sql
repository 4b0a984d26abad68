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
CREATE TABLE `messages` (
	`sequence` integer PRIMARY KEY NOT NULL,
	`tail` text NOT NULL,
	`thread_id` integer NOT NULL,
	`changed` integer NOT NULL,
	`author` text NOT NULL,
	`revision` integer NOT NULL,
	`via` text,
	`reply_to` integer,
	`client_id` text,
	`created_at` integer NOT NULL,
	`edited_at` integer,
	`deleted_at` integer,
	`body` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `messages_tail_unique` ON `messages` (`tail`);
--> statement-breakpoint
CREATE INDEX `messages_thread` ON `messages` (`thread_id`);
--> statement-breakpoint
CREATE INDEX `messages_changed` ON `messages` (`thread_id`,`changed`);
--> statement-breakpoint
CREATE TABLE `reactions` (
	`sequence` integer NOT NULL,
	`emoji` text NOT NULL,
	`member_id` text NOT NULL,
	`name` text NOT NULL,
	`position` integer NOT NULL,
	PRIMARY KEY(`sequence`, `emoji`, `member_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `receipts` (
	`client_id` text PRIMARY KEY NOT NULL,
	`sequence` integer,
	`fingerprint` text
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `threads` (
	`id` integer PRIMARY KEY NOT NULL,
	`item_type` text NOT NULL,
	`item_id` text NOT NULL,
	`last_sequence` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `threads_item` ON `threads` (`item_type`,`item_id`);
--> statement-breakpoint
CREATE INDEX `threads_latest` ON `threads` (`last_sequence`);
