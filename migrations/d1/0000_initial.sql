CREATE TABLE `connected_apps` (
	`id` text PRIMARY KEY NOT NULL,
	`membership_id` text NOT NULL,
	`client_id` text NOT NULL,
	`name` text NOT NULL,
	`redirect_host` text NOT NULL,
	`access` text NOT NULL,
	`created_at` integer NOT NULL,
	`last_used_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `connected_apps_client` ON `connected_apps` (`membership_id`,`client_id`);
--> statement-breakpoint
CREATE TABLE `run_index` (
	`workspace_id` text NOT NULL,
	`run_id` text NOT NULL,
	`discussion_id` text NOT NULL,
	`position` integer NOT NULL,
	`summary` text NOT NULL,
	PRIMARY KEY(`workspace_id`, `run_id`)
);
--> statement-breakpoint
CREATE INDEX `run_index_order` ON `run_index` (`workspace_id`,`discussion_id`,`position`);
--> statement-breakpoint
CREATE TABLE `deployment` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `logins` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`provider_id` text NOT NULL,
	`account_id` text NOT NULL,
	`password` text,
	`access_token` text,
	`refresh_token` text,
	`id_token` text,
	`access_token_expires_at` integer,
	`refresh_token_expires_at` integer,
	`scope` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `logins_user` ON `logins` (`user_id`);
--> statement-breakpoint
CREATE UNIQUE INDEX `logins_subject` ON `logins` (`provider_id`,`account_id`);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`token` text NOT NULL,
	`user_id` text NOT NULL,
	`expires_at` integer NOT NULL,
	`ip_address` text,
	`user_agent` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `sessions_token_unique` ON `sessions` (`token`);
--> statement-breakpoint
CREATE INDEX `sessions_user` ON `sessions` (`user_id`);
--> statement-breakpoint
CREATE INDEX `sessions_expiry` ON `sessions` (`expires_at`);
--> statement-breakpoint
CREATE TABLE `throttles` (
	`key` text PRIMARY KEY NOT NULL,
	`count` integer NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `throttles_expiry` ON `throttles` (`expires_at`);
--> statement-breakpoint
CREATE TABLE `users` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`email` text NOT NULL,
	`email_verified` integer DEFAULT false NOT NULL,
	`image` text,
	`timezone` text,
	`operator` integer DEFAULT false NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `users_email_unique` ON `users` (`email`);
--> statement-breakpoint
CREATE TABLE `verifications` (
	`id` text PRIMARY KEY NOT NULL,
	`identifier` text NOT NULL,
	`value` text NOT NULL,
	`expires_at` integer NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `verifications_identifier` ON `verifications` (`identifier`);
--> statement-breakpoint
CREATE INDEX `verifications_expiry` ON `verifications` (`expires_at`);
--> statement-breakpoint
CREATE TABLE `memberships` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`user_id` text
) WITHOUT ROWID;
--> statement-breakpoint
CREATE UNIQUE INDEX `memberships_user` ON `memberships` (`user_id`,`workspace_id`);
--> statement-breakpoint
CREATE TABLE `socket_records` (
	`credential_id` text NOT NULL,
	`membership_id` text NOT NULL,
	`binding` text NOT NULL,
	`object_name` text NOT NULL,
	`expires_at` integer,
	PRIMARY KEY(`credential_id`, `membership_id`, `binding`, `object_name`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `socket_records_membership` ON `socket_records` (`membership_id`);
--> statement-breakpoint
CREATE INDEX `socket_records_expiry` ON `socket_records` (`expires_at`);
--> statement-breakpoint
CREATE TABLE `socket_tickets` (
	`hash` text PRIMARY KEY NOT NULL,
	`caller` text NOT NULL,
	`expires_at` integer NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `socket_tickets_expiry` ON `socket_tickets` (`expires_at`);
--> statement-breakpoint
CREATE TABLE `tokens` (
	`hash` text PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`membership_id` text NOT NULL,
	`name` text NOT NULL,
	`hint` text NOT NULL,
	`grant` text NOT NULL,
	`operator` integer NOT NULL,
	`parent_id` text,
	`created_at` integer NOT NULL,
	`expires_at` integer,
	`last_used_at` integer
) WITHOUT ROWID;
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_id_unique` ON `tokens` (`id`);
--> statement-breakpoint
CREATE INDEX `tokens_membership` ON `tokens` (`membership_id`);
--> statement-breakpoint
CREATE INDEX `tokens_expiry` ON `tokens` (`expires_at`);
--> statement-breakpoint
CREATE INDEX `tokens_parent` ON `tokens` (`parent_id`);
--> statement-breakpoint
CREATE TABLE `workspaces` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL
) WITHOUT ROWID;
