CREATE TABLE `message_contexts` (
	`sequence` integer PRIMARY KEY NOT NULL,
	`context` text NOT NULL
);
