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
CREATE TABLE `turns` (
	`position` integer PRIMARY KEY NOT NULL,
	`attempts` integer NOT NULL,
	`turn` text NOT NULL
);
